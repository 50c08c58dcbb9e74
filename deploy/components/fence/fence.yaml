# Denies Cluster API's manager what only its topology and ClusterClass controllers write. Its other controllers share
# the service account and are left alone.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: topologist-fence
spec:
  failurePolicy: Fail
  matchConstraints:
    # Providers may use any API group.
    resourceRules:
      - { apiGroups: ["*"], apiVersions: ["*"], resources: ["*/*"], operations: [CREATE, UPDATE], scope: Namespaced }
    excludeResourceRules:
      - apiGroups: ["", apps, coordination.k8s.io, discovery.k8s.io, events.k8s.io]
        apiVersions: ["*"]
        resources: [pods, pods/*, configmaps, endpoints, endpointslices, events, leases, replicasets, replicasets/*]
        operations: ["*"]
  matchConditions:
    - name: from-cluster-api
      expression: request.userInfo.username == 'system:serviceaccount:capi-system:capi-manager'
  variables:
    - name: edited
      expression: "request.operation == 'UPDATE' && request.kind.group == 'cluster.x-k8s.io' ? request.kind.kind : ''"
    # The next three hold a part of a Cluster as it is and as it would be.
    - name: conditions
      expression: >-
        [oldObject, object].map(cluster,
          (cluster.?status.conditions.orValue([]) + cluster.?status.deprecated.v1beta1.conditions.orValue([]))
            .filter(condition, condition.type == 'TopologyReconciled'))
    - name: upgradePlans
      expression: >-
        [oldObject, object].map(cluster,
          [cluster.?status.controlPlane.upgradePlan.orValue([]), cluster.?status.workers.upgradePlan.orValue([])])
    - name: bookkeeping
      expression: >-
        [oldObject, object].map(cluster, [
          'runtime.cluster.x-k8s.io/pending-hooks',
          'runtime.cluster.x-k8s.io/ok-to-delete',
          'topology.internal.cluster.x-k8s.io/upgrade-step'
        ].map(key, cluster.metadata.?annotations[?key]))
  validations:
    - expression: request.?options.fieldManager.orValue('') != 'capi-topology'
      reason: Forbidden
      message: Topologist applies the objects of managed topologies here
    - expression: >-
        !(request.operation == 'CREATE' && request.kind.group == '' && request.kind.kind == 'Secret' &&
          object.metadata.?ownerReferences.orValue([])
            .exists(owner, owner.kind == 'Cluster' && object.metadata.name == owner.name + '-shim'))
      reason: Forbidden
      message: Topologist creates the objects of managed topologies here, and needs no shim
    - expression: >-
        variables.edited != 'Cluster' ||
        [variables.conditions, variables.upgradePlans].all(part, part[0] == part[1])
      reason: Forbidden
      message: Topologist reports the TopologyReconciled condition and the upgrade plans here
    - expression: variables.edited != 'Cluster' || variables.bookkeeping[0] == variables.bookkeeping[1]
      reason: Forbidden
      message: Topologist tracks upgrades and lifecycle hooks here
    - expression: variables.edited != 'ClusterClass' || object.?status == oldObject.?status
      reason: Forbidden
      message: Topologist reports the status of ClusterClasses here
