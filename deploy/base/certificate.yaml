apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: topologist
  namespace: topologist-system
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: topologist-webhook
  namespace: topologist-system
spec:
  secretName: topologist-webhook
  commonName: topologist-webhook
  dnsNames: [topologist-webhook.topologist-system.svc]
  issuerRef: { kind: Issuer, name: topologist }
  # A renewal reaches the API server before the pods' volumes. With the same key, either trusts the other meanwhile.
  privateKey: { rotationPolicy: Never }
