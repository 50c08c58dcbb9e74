# Names, health checks, rollout settings, a MachinePool, upgrades over several versions, and variables with rules.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: complete
spec:
  kubernetesVersions: [v1.32.8, v1.33.4, v1.34.0]
  infrastructure:
    templateRef: { apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DockerClusterTemplate, name: complete }
    naming: { template: "{{ .cluster.name }}" }
  controlPlane:
    templateRef:
      { apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: complete }
    machineInfrastructure: &machine
      templateRef: { apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DockerMachineTemplate, name: complete }
    naming: { template: "{{ .cluster.name }}-control-plane" }
    deletion: { nodeDrainTimeoutSeconds: 600 }
    healthCheck: &healthCheck
      checks:
        unhealthyNodeConditions:
          - { type: Ready, status: "False", timeoutSeconds: 240 }
          - { type: Ready, status: Unknown, timeoutSeconds: 240 }
      remediation:
        triggerIf: { unhealthyLessThanOrEqualTo: 34% }
  workers:
    machineDeployments:
      - class: worker
        metadata:
          labels: { node-role.kubernetes.io/worker: "" }
        bootstrap: &bootstrap
          templateRef: { apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: complete }
        infrastructure: *machine
        naming: { template: "{{ .cluster.name }}-{{ .machineDeployment.topologyName }}" }
        healthCheck: *healthCheck
        minReadySeconds: 30
        rollout:
          strategy:
            type: RollingUpdate
            rollingUpdate: { maxSurge: 25%, maxUnavailable: 0 }
    machinePools:
      - class: pool
        bootstrap: *bootstrap
        infrastructure:
          templateRef:
            { apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DockerMachinePoolTemplate, name: complete }

  variables:
    - name: kubelet
      required: false
      schema:
        openAPIV3Schema:
          description: The settings of a worker's kubelet.
          type: object
          default: { maxPods: 110, reservedMemoryMiB: 512 }
          properties:
            maxPods: { type: integer, minimum: 10, maximum: 500, default: 110 }
            reservedMemoryMiB: { type: integer, minimum: 0, default: 512 }
          x-kubernetes-validations:
            - rule: self.reservedMemoryMiB >= 2 * self.maxPods
              message: reserve at least 2 MiB for each pod
    - name: timeServers
      required: false
      schema:
        openAPIV3Schema:
          type: array
          maxItems: 4
          items: { type: string, format: hostname }

  patches:
    - name: kubelet
      definitions:
        - selector: &workers
            apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
            kind: KubeadmConfigTemplate
            matchResources:
              machineDeploymentClass: { names: ["*"] }
              machinePoolClass: { names: ["*"] }
          jsonPatches:
            - op: add
              path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/-
              valueFrom:
                template: |
                  name: max-pods
                  value: {{ .kubelet.maxPods | quote }}
            # Every number is a float in a template: without int64, a million is printed as 1e+06.
            - op: add
              path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/-
              valueFrom:
                template: |
                  name: kube-reserved
                  value: memory={{ .kubelet.reservedMemoryMiB | int64 }}Mi
    - name: time-servers
      enabledIf: "{{ if .timeServers }}true{{ end }}"
      definitions:
        - selector: *workers
          jsonPatches:
            - op: add
              path: /spec/template/spec/ntp
              valueFrom: &ntp
                template: |
                  enabled: true
                  servers: {{ toJson .timeServers }}
        - selector:
            apiVersion: controlplane.cluster.x-k8s.io/v1beta2
            kind: KubeadmControlPlaneTemplate
            matchResources: { controlPlane: true }
          jsonPatches:
            - op: add
              path: /spec/template/spec/kubeadmConfigSpec/ntp
              valueFrom: *ntp
