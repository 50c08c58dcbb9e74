# Without rules an entry matches nothing, so installing changes no admission. `topologist takeover` adds the rules,
# and applying this again leaves them alone.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: topologist
  annotations:
    cert-manager.io/inject-ca-from: topologist-system/topologist-webhook
webhooks:
  - name: default-cluster.topologist.cluster.x-k8s.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service:
        namespace: topologist-system
        name: topologist-webhook
        path: /mutate-cluster-x-k8s-io-v1beta2-cluster
  - name: default-extensionconfig.topologist.cluster.x-k8s.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service:
        namespace: topologist-system
        name: topologist-webhook
        path: /mutate-runtime-cluster-x-k8s-io-v1beta2-extensionconfig
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: topologist
  annotations:
    cert-manager.io/inject-ca-from: topologist-system/topologist-webhook
webhooks:
  - name: validate-cluster.topologist.cluster.x-k8s.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service:
        namespace: topologist-system
        name: topologist-webhook
        path: /validate-cluster-x-k8s-io-v1beta2-cluster
  - name: validate-clusterclass.topologist.cluster.x-k8s.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service:
        namespace: topologist-system
        name: topologist-webhook
        path: /validate-cluster-x-k8s-io-v1beta2-clusterclass
  - name: validate-extensionconfig.topologist.cluster.x-k8s.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service:
        namespace: topologist-system
        name: topologist-webhook
        path: /validate-runtime-cluster-x-k8s-io-v1beta2-extensionconfig
  # Lets `doctor` and `takeover` see whether the API server reaches the pods before anything depends on it.
  - name: probe.topologist.cluster.x-k8s.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service:
        namespace: topologist-system
        name: topologist-webhook
        path: /validate-cluster-x-k8s-io-v1beta2-cluster
    objectSelector:
      matchLabels: { topologist/probe: "" }
    rules:
      - { apiGroups: [cluster.x-k8s.io], apiVersions: [v1beta2], resources: [clusters], operations: [CREATE] }
