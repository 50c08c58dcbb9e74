apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: topologist-standalone
rules:
  - apiGroups: [cluster.x-k8s.io]
    resources: [machinesets, machines]
    verbs: [delete]
  # Some API servers ask for this before an owner reference may block a Cluster's deletion.
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters/finalizers]
    verbs: [update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: topologist-standalone
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: topologist-standalone }
subjects:
  - { kind: ServiceAccount, name: topologist, namespace: topologist-system }
