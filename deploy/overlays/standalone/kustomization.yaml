# For a cluster without Cluster API: Topologist's own CRDs, its Cluster lifecycle controller, and webhooks in force.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs:
      app.kubernetes.io/name: topologist
resources:
  - ../../base
  - crds.yaml
  - rbac.yaml
patches:
  - target: { kind: Deployment, name: topologist }
    patch: |-
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --standalone}
  - path: webhook-rules.yaml
