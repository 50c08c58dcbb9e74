apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: topologist-provider-roles
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: capi-aggregated-manager-role }
subjects:
  - { kind: ServiceAccount, name: topologist, namespace: topologist-system }
