# Cluster API's manager waits for BeforeClusterDelete hooks only with both ClusterTopology and RuntimeSDK on. This makes
# it wait anyway: it may not delete a Cluster's parts until Topologist has set ok-to-delete.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: topologist-hold
spec:
  failurePolicy: Fail
  paramKind: { apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster }
  matchConstraints:
    # No wildcard group: a policy whose parameters cannot be listed denies everyone, whatever its conditions.
    resourceRules:
      - apiGroups: [infrastructure.cluster.x-k8s.io, controlplane.cluster.x-k8s.io]
        apiVersions: ["*"]
        resources: ["*"]
        operations: [DELETE]
        scope: Namespaced
      - apiGroups: [cluster.x-k8s.io, addons.cluster.x-k8s.io]
        apiVersions: ["*"]
        resources: [machinedeployments, machinepools, machinesets, machines, clusterresourcesetbindings]
        operations: [DELETE]
  matchConditions:
    - name: from-cluster-api
      expression: request.userInfo.username == 'system:serviceaccount:capi-system:capi-manager'
  variables:
    # Not only once the Cluster is deleting: the policy may learn of that later than the manager does.
    - name: waiting
      expression: >-
        has(params.spec) && has(params.spec.topology) &&
        !('runtime.cluster.x-k8s.io/ok-to-delete' in params.metadata.?annotations.orValue({}))
    - name: isWorker
      expression: >-
        request.resource.group == 'cluster.x-k8s.io' &&
        params.metadata.uid in oldObject.metadata.?ownerReferences.orValue([]).map(owner, owner.uid)
    - name: isReferenced
      expression: >-
        [params.spec.?infrastructureRef, params.spec.?controlPlaneRef].exists(ref, ref.hasValue() &&
          [ref.value().apiGroup, ref.value().kind, ref.value().name] ==
          [dyn(request.kind.group), dyn(request.kind.kind), oldObject.metadata.name])
    # A binding also goes when its last ClusterResourceSet does, which must stay possible.
    - name: isAddonBinding
      expression: >-
        request.resource.resource == 'clusterresourcesetbindings' && has(params.metadata.deletionTimestamp) &&
        oldObject.?spec.clusterName.orValue('') == params.metadata.name
  validations:
    - expression: "!variables.waiting || !(variables.isWorker || variables.isReferenced || variables.isAddonBinding)"
      reason: Forbidden
      messageExpression: >-
        'Topologist has not cleared the Cluster ' + params.metadata.name +
        ' for deletion: see its TopologyReconciled condition'
