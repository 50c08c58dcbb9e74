apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DockerClusterTemplate
metadata:
  name: complete
spec:
  template:
    spec:
      loadBalancer: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DockerMachineTemplate
metadata:
  name: complete
spec:
  template:
    spec:
      bootstrapTimeout: 5m
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata:
  name: complete
spec:
  template:
    spec:
      kubeadmConfigSpec:
        clusterConfiguration:
          apiServer:
            certSANs: [localhost, 127.0.0.1]
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: complete
spec:
  template:
    spec:
      preKubeadmCommands: [swapoff -a]
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
            - { name: serialize-image-pulls, value: "false" }
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DockerMachinePoolTemplate
metadata:
  name: complete
spec:
  template:
    spec:
      template: {}
