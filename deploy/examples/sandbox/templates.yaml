# No provider implements the Example kinds: the sandbox gives them CRDs that accept any field, and simulates them.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ExampleClusterTemplate
metadata:
  name: example
spec:
  template:
    spec:
      loadBalancer: internal
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ExampleMachineTemplate
metadata:
  name: example
spec:
  template:
    spec:
      size: medium
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: ExampleMachinePoolTemplate
metadata:
  name: example
spec:
  template:
    spec:
      preemptible: true
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata:
  name: example
spec:
  template:
    spec:
      kubeadmConfigSpec:
        ntp:
          enabled: true
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: example
spec:
  template:
    spec:
      ntp:
        enabled: true
