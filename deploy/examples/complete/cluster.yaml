apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: demo
spec:
  clusterNetwork:
    pods: { cidrBlocks: [10.64.0.0/14] }
  topology:
    classRef:
      name: complete
    version: v1.33.4
    controlPlane:
      replicas: 3
    variables:
      - name: timeServers
        value: [time.example.com]
    workers:
      machineDeployments:
        - name: web
          class: worker
          replicas: 3
        - name: dense
          class: worker
          replicas: 2
          variables:
            overrides:
              - name: kubelet
                value: { maxPods: 400, reservedMemoryMiB: 2048 }
      machinePools:
        - name: batch
          class: pool
          replicas: 4
