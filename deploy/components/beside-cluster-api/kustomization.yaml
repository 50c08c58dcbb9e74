# A policy does nothing until it is bound. `topologist takeover` and `handback` make and remove the bindings.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
labels:
  - pairs:
      app.kubernetes.io/name: topologist
resources:
  - hold.yaml
  - standby.yaml
