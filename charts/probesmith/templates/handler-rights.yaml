# A handler runs in, or is aimed at, other people's pods, so setting one needs the right to exec into them.
# These stay as long as the CRDs do, so that nothing is slipped in between an uninstall and a reinstall.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: probesmith-handler-rights
  labels: {{- include "probesmith.labels" . | nindent 4 }}
  annotations: {helm.sh/resource-policy: keep}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [probesmith.dev]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [probepolicies, clusterprobepolicies]
  variables:
    - name: setsHandler
      expression: >-
        object.spec.containers.exists(entry, ['livenessProbe', 'readinessProbe', 'startupProbe'].exists(probe,
          probe in dyn(entry) && ['exec', 'httpGet', 'tcpSocket', 'grpc'].exists(handler, handler in dyn(entry)[probe])))
    # A new target aims the same handler at other pods, so any change to the spec counts.
    - name: changed
      expression: oldObject == null || object.spec != oldObject.spec
    - name: scope
      expression: object.metadata.?namespace.orValue('')
  validations:
    - expression: >-
        !variables.setsHandler || !variables.changed ||
        authorizer.group('').resource('pods').subresource('exec').namespace(variables.scope).check('create').allowed()
      reason: Forbidden
      messageExpression: >-
        'a policy that sets a handler needs the right to create pods/exec in ' +
        (variables.scope == '' ? 'all namespaces' : 'namespace ' + string(variables.scope))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: probesmith-handler-rights
  labels: {{- include "probesmith.labels" . | nindent 4 }}
  annotations: {helm.sh/resource-policy: keep}
spec:
  policyName: probesmith-handler-rights
  validationActions: [Deny]
