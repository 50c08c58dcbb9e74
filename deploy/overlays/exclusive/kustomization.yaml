# Beside Cluster API, whose ClusterTopology gate `topologist takeover` turns off.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
components:
  - ../../components/beside-cluster-api
