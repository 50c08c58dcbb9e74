# The first shard keeps the usual Deployment, so that no unsharded one is left running.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../fenced
patches:
  - target: { kind: Deployment, name: topologist }
    patch: |-
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --watch-filter=a}
