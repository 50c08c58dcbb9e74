# A class whose infrastructure is a real network. The other kinds are made up: the sandbox simulates them.
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: AWSNetworkClusterTemplate
metadata:
  name: aws
spec:
  template:
    spec:
      region: eu-west-1
      network:
        cidrBlock: 10.8.0.0/16
        subnets:
          - { availabilityZone: eu-west-1a, cidrBlock: 10.8.0.0/20 }
          - { availabilityZone: eu-west-1b, cidrBlock: 10.8.16.0/20 }
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: ExampleControlPlaneTemplate
metadata:
  name: aws
spec:
  template:
    spec: {}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: aws
spec:
  infrastructure:
    templateRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
      kind: AWSNetworkClusterTemplate
      name: aws
  controlPlane:
    templateRef:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: ExampleControlPlaneTemplate
      name: aws
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: shop
spec:
  topology:
    classRef:
      name: aws
    version: v1.34.3
