# For the Prometheus Operator, and for a Grafana that loads dashboards from labelled ConfigMaps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: topologist-system
labels:
  - pairs:
      app.kubernetes.io/name: topologist
resources:
  - scrape.yaml
  - alerts.yaml
configMapGenerator:
  - name: topologist-dashboard
    files: [topologist.json=dashboard.json]
    options:
      disableNameSuffixHash: true
      labels: { grafana_dashboard: "1" }
