apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: example
spec:
  topology:
    classRef:
      name: example
    version: v1.34.3
    controlPlane:
      replicas: 1
    workers:
      machineDeployments:
        - name: edge
          class: worker
          replicas: 2
          variables:
            overrides:
              - name: ntpServers
                value: [edge.example.com]
