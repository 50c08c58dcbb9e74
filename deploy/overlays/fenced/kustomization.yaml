# The default. Beside Cluster API, whose topology controller keeps running but may not write.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
components:
  - ../../components/beside-cluster-api
  - ../../components/fence
