apiVersion: v1
kind: Service
metadata:
  name: topologist-webhook
  namespace: topologist-system
spec:
  selector:
    app.kubernetes.io/name: topologist
  ports:
    - { name: webhook, port: 443, targetPort: webhook }
---
apiVersion: v1
kind: Service
metadata:
  name: topologist-metrics
  namespace: topologist-system
  labels:
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: topologist
  ports:
    - { name: metrics, port: 8443, targetPort: metrics }
