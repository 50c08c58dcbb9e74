# Prometheus scrapes with the token of an account that may do nothing else.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: topologist-scraper
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: topologist-scraper
  annotations:
    kubernetes.io/service-account.name: topologist-scraper
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: topologist-scraper
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: topologist-metrics-reader }
subjects:
  - { kind: ServiceAccount, name: topologist-scraper, namespace: topologist-system }
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: topologist
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: { app.kubernetes.io/name: topologist, app.kubernetes.io/component: metrics }
  endpoints:
    - port: metrics
      scheme: https
      # Each pod signs its own certificate.
      tlsConfig: { insecureSkipVerify: true }
      authorization:
        credentials: { name: topologist-scraper, key: token }
