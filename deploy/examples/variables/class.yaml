# The minimal class, with variables and the patches that put them into the templates.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: variables
spec:
  infrastructure:
    templateRef: { apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DockerClusterTemplate, name: variables }
  controlPlane:
    templateRef:
      { apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: variables }
    machineInfrastructure:
      templateRef: { apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DockerMachineTemplate, name: variables }
  workers:
    machineDeployments:
      - class: worker
        bootstrap:
          templateRef: { apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: variables }
        infrastructure:
          templateRef:
            { apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DockerMachineTemplate, name: variables }
  variables:
    - name: imageRepository
      required: false
      schema:
        openAPIV3Schema:
          description: Where the node image comes from.
          type: string
          default: kindest
    - name: apiName
      required: false
      schema:
        openAPIV3Schema:
          description: One more name for the API server's certificate.
          type: string
          format: hostname
  patches:
    - name: node-image
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: DockerMachineTemplate
            matchResources:
              controlPlane: true
              machineDeploymentClass: { names: [worker] }
          jsonPatches:
            # The group's own version, so that an upgrade reaches each group in its turn.
            - op: add
              path: /spec/template/spec/customImage
              valueFrom:
                template: "{{ .imageRepository }}/node:{{ (or .builtin.controlPlane .builtin.machineDeployment).version }}"
    - name: api-name
      enabledIf: "{{ if .apiName }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: KubeadmControlPlaneTemplate
            matchResources: { controlPlane: true }
          jsonPatches:
            - op: add
              path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/certSANs/-
              valueFrom: { variable: apiName }
