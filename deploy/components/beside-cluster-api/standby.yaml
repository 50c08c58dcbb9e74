# Bound while control passes between the two controllers, and after a handback, so that the API server itself rules out
# a second writer. Topologist sees the binding and rests.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: topologist-standby
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - { apiGroups: ["*"], apiVersions: ["*"], resources: ["*/*"], operations: [CREATE, UPDATE, DELETE] }
    excludeResourceRules:
      - apiGroups: ["", coordination.k8s.io, authentication.k8s.io, authorization.k8s.io]
        apiVersions: ["*"]
        resources: ["*/*"]
        operations: ["*"]
  matchConditions:
    - name: from-topologist
      expression: request.userInfo.username == 'system:serviceaccount:topologist-system:topologist'
  validations:
    - expression: "false"
      reason: Forbidden
      message: Topologist is on standby until `topologist takeover` has finished
