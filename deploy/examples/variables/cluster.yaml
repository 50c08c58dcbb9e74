apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: demo
spec:
  topology:
    classRef:
      name: variables
    version: v1.34.0
    controlPlane:
      replicas: 1
    workers:
      machineDeployments:
        - name: web
          class: worker
          replicas: 2
    variables:
      - name: apiName
        value: demo.example.com
