apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../../base/manager
nameSuffix: -b
labels:
  - includeSelectors: true
    pairs:
      app.kubernetes.io/instance: topologist-b
patches:
  - target: { kind: Deployment, name: topologist }
    patch: |-
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --watch-filter=b}
