# One shard: a Deployment and its budget.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: topologist-system
labels:
  - includeSelectors: true
    pairs:
      app.kubernetes.io/name: topologist
      app.kubernetes.io/instance: topologist
resources:
  - deployment.yaml
