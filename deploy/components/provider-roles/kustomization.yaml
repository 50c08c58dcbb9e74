# For providers outside the three usual API groups, which grant access by aggregating a role into that of Cluster API's
# manager. This gives Topologist that whole role, which is much more than it needs.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
labels:
  - pairs:
      app.kubernetes.io/name: topologist
resources:
  - binding.yaml
