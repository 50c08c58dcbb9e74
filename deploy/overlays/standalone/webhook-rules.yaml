apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: topologist
webhooks:
  - name: default-cluster.topologist.cluster.x-k8s.io
    rules:
      - apiGroups: [cluster.x-k8s.io]
        apiVersions: [v1beta2]
        resources: [clusters]
        operations: [CREATE, UPDATE]
  - name: default-extensionconfig.topologist.cluster.x-k8s.io
    rules:
      - apiGroups: [runtime.cluster.x-k8s.io]
        apiVersions: [v1beta2]
        resources: [extensionconfigs]
        operations: [CREATE, UPDATE]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: topologist
webhooks:
  - name: validate-cluster.topologist.cluster.x-k8s.io
    rules:
      - apiGroups: [cluster.x-k8s.io]
        apiVersions: [v1beta2]
        resources: [clusters]
        operations: [CREATE, UPDATE]
  - name: validate-clusterclass.topologist.cluster.x-k8s.io
    rules:
      - apiGroups: [cluster.x-k8s.io]
        apiVersions: [v1beta2]
        resources: [clusterclasses]
        operations: [CREATE, UPDATE, DELETE]
  - name: validate-extensionconfig.topologist.cluster.x-k8s.io
    rules:
      - apiGroups: [runtime.cluster.x-k8s.io]
        apiVersions: [v1beta2]
        resources: [extensionconfigs]
        operations: [CREATE, UPDATE]
