---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: shops.example.probesmith.dev
spec:
  group: example.probesmith.dev
  names:
    kind: Shop
    listKind: ShopList
    plural: shops
    singular: shop
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: Shop is a frontend and a cache, each run by a Deployment.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: ShopSpec is what the user asks for.
            properties:
              cache:
                description: Tunes the cache's probes. Their handlers stay the operator's.
                properties:
                  livenessProbe:
                    description: Tunes the liveness probe.
                    properties:
                      failureThreshold:
                        description: 'Failures in a row that count as unhealthy. Defaults
                          to 5. Allowed: 1 or more.'
                        format: int32
                        minimum: 1
                        type: integer
                      initialDelaySeconds:
                        description: 'Seconds after the container starts during which
                          it is not probed. Defaults to 0. Allowed: 0 or more.'
                        format: int32
                        minimum: 0
                        type: integer
                      periodSeconds:
                        description: 'Seconds between attempts. Defaults to 15. Allowed:
                          1 to 300.'
                        format: int32
                        maximum: 300
                        minimum: 1
                        type: integer
                      successThreshold:
                        description: 'Successes in a row that count as healthy again.
                          Must be 1 for liveness and startup. Defaults to 1. Allowed:
                          only 1.'
                        format: int32
                        maximum: 1
                        minimum: 1
                        type: integer
                      terminationGracePeriodSeconds:
                        description: 'Seconds between SIGTERM and SIGKILL when this
                          probe kills the container. Not for readiness. Defaults to
                          the pod''s. Allowed: 1 or more.'
                        format: int64
                        minimum: 1
                        type: integer
                      timeoutSeconds:
                        description: 'Seconds after which an attempt counts as failed.
                          Defaults to 5. Allowed: 1 or more.'
                        format: int32
                        minimum: 1
                        type: integer
                    type: object
                    x-kubernetes-validations:
                    - message: successThreshold must be 1
                      rule: '!has(self.successThreshold) || self.successThreshold
                        == 1'
                  readinessProbe:
                    description: Tunes the readiness probe.
                    properties:
                      failureThreshold:
                        description: Failures in a row that count as unhealthy.
                        format: int32
                        minimum: 1
                        type: integer
                      initialDelaySeconds:
                        description: Seconds after the container starts during which
                          it is not probed.
                        format: int32
                        minimum: 0
                        type: integer
                      periodSeconds:
                        description: Seconds between attempts.
                        format: int32
                        minimum: 1
                        type: integer
                      successThreshold:
                        description: Successes in a row that count as healthy again.
                          Must be 1 for liveness and startup.
                        format: int32
                        minimum: 1
                        type: integer
                      terminationGracePeriodSeconds:
                        description: Seconds between SIGTERM and SIGKILL when this
                          probe kills the container. Not for readiness.
                        format: int64
                        minimum: 1
                        type: integer
                      timeoutSeconds:
                        description: Seconds after which an attempt counts as failed.
                        format: int32
                        minimum: 1
                        type: integer
                    type: object
                    x-kubernetes-validations:
                    - message: a readiness probe takes no terminationGracePeriodSeconds
                      rule: '!has(self.terminationGracePeriodSeconds)'
                  startupProbe:
                    description: Tunes the startup probe.
                    properties:
                      failureThreshold:
                        description: 'Failures in a row that count as unhealthy. Defaults
                          to a value worked out from spec.cacheStartSeconds (300 s
                          if that is not set). Allowed: 1 or more.'
                        format: int32
                        minimum: 1
                        type: integer
                      initialDelaySeconds:
                        description: 'Seconds after the container starts during which
                          it is not probed. Defaults to 0. Allowed: 0 or more.'
                        format: int32
                        minimum: 0
                        type: integer
                      periodSeconds:
                        description: 'Seconds between attempts. Defaults to 10. Allowed:
                          1 or more.'
                        format: int32
                        minimum: 1
                        type: integer
                      successThreshold:
                        description: 'Successes in a row that count as healthy again.
                          Must be 1 for liveness and startup. Defaults to 1. Allowed:
                          only 1.'
                        format: int32
                        maximum: 1
                        minimum: 1
                        type: integer
                      terminationGracePeriodSeconds:
                        description: 'Seconds between SIGTERM and SIGKILL when this
                          probe kills the container. Not for readiness. Defaults to
                          the pod''s. Allowed: 1 or more.'
                        format: int64
                        minimum: 1
                        type: integer
                      timeoutSeconds:
                        description: 'Seconds after which an attempt counts as failed.
                          Defaults to 5. Allowed: 1 or more.'
                        format: int32
                        minimum: 1
                        type: integer
                    type: object
                    x-kubernetes-validations:
                    - message: successThreshold must be 1
                      rule: '!has(self.successThreshold) || self.successThreshold
                        == 1'
                type: object
              cacheStartSeconds:
                description: Seconds that the cache may take to load its data.
                format: int32
                minimum: 1
                type: integer
              frontend:
                description: Overrides the frontend's probes, handlers included.
                properties:
                  livenessProbe:
                    description: Overrides the liveness probe.
                    properties:
                      $patch:
                        description: 'Another spelling of strategy: replace for Replace,
                          delete for Remove, merge for Merge.'
                        enum:
                        - merge
                        - replace
                        - delete
                        type: string
                      exec:
                        description: Run a command in the container.
                        properties:
                          command:
                            description: The program and its arguments. No shell runs
                              it.
                            items:
                              type: string
                            minItems: 1
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      failureThreshold:
                        description: 'Failures in a row that count as unhealthy. Defaults
                          to 3. Allowed: 1 or more.'
                        format: int32
                        minimum: 1
                        type: integer
                      grpc:
                        description: Call the gRPC health service.
                        properties:
                          mode:
                            description: Plaintext or TLS. Needs the GRPCContainerProbeTLS
                              feature gate.
                            enum:
                            - Plaintext
                            - TLS
                            - ""
                            type: string
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            description: A port number, or a name, which becomes its
                              number. Unset, the old handler's port is kept.
                            maxLength: 15
                            pattern: ^([0-9]+-?)*[a-z](-?[a-z0-9])*$
                            x-kubernetes-int-or-string: true
                          service:
                            description: The service to ask about.
                            type: string
                        type: object
                      httpGet:
                        description: Send an HTTP GET.
                        properties:
                          host:
                            description: The address to connect to, in place of the
                              pod's. Unset, the old handler's host is kept.
                            type: string
                          httpHeaders:
                            description: Request headers. The list replaces the old
                              one whole.
                            items:
                              description: HTTPHeader describes a custom header to
                                be used in HTTP probes
                              properties:
                                name:
                                  description: |-
                                    The header field name.
                                    This will be canonicalized upon output, so case-variant names will be understood as the same header.
                                  type: string
                                value:
                                  description: The header field value
                                  type: string
                              required:
                              - name
                              - value
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          path:
                            description: The path to request.
                            type: string
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            description: A port number, or the name of one of the
                              container's ports. Unset, the old handler's port is
                              kept.
                            maxLength: 15
                            pattern: ^([0-9]+-?)*[a-z](-?[a-z0-9])*$
                            x-kubernetes-int-or-string: true
                          protocol:
                            description: HTTP1 or HTTP2. Needs the H2CContainerProbe
                              feature gate.
                            enum:
                            - HTTP1
                            - HTTP2
                            - ""
                            type: string
                          scheme:
                            description: HTTP or HTTPS.
                            enum:
                            - HTTP
                            - HTTPS
                            - ""
                            type: string
                        type: object
                      initialDelaySeconds:
                        description: 'Seconds after the container starts during which
                          it is not probed. Defaults to 30. Allowed: 0 or more.'
                        format: int32
                        minimum: 0
                        type: integer
                      periodSeconds:
                        description: 'Seconds between attempts. Defaults to 10. Allowed:
                          1 or more.'
                        format: int32
                        minimum: 1
                        type: integer
                      strategy:
                        description: 'How the override meets the existing probe: Merge
                          (the default), Replace, AddIfMissing or Remove.'
                        enum:
                        - Merge
                        - Replace
                        - AddIfMissing
                        - Remove
                        type: string
                      successThreshold:
                        description: 'Successes in a row that count as healthy again.
                          Must be 1 for liveness and startup. Defaults to 1. Allowed:
                          only 1.'
                        format: int32
                        maximum: 1
                        minimum: 1
                        type: integer
                      tcpSocket:
                        description: Open a TCP connection.
                        properties:
                          host:
                            description: The address to connect to, in place of the
                              pod's. Unset, the old handler's host is kept.
                            type: string
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            description: A port number, or the name of one of the
                              container's ports. Unset, the old handler's port is
                              kept.
                            maxLength: 15
                            pattern: ^([0-9]+-?)*[a-z](-?[a-z0-9])*$
                            x-kubernetes-int-or-string: true
                        type: object
                      terminationGracePeriodSeconds:
                        description: 'Seconds between SIGTERM and SIGKILL when this
                          probe kills the container. Not for readiness. Defaults to
                          the pod''s. Allowed: 1 or more.'
                        format: int64
                        minimum: 1
                        type: integer
                      timeoutSeconds:
                        description: 'Seconds after which an attempt counts as failed.
                          Defaults to 1. Allowed: 1 or more.'
                        format: int32
                        minimum: 1
                        type: integer
                    type: object
                    x-kubernetes-validations:
                    - message: successThreshold must be 1
                      rule: '!has(self.successThreshold) || self.successThreshold
                        == 1'
                    - message: may have only one of exec, httpGet, tcpSocket and grpc
                      rule: 'has(self.exec) ? !(has(self.httpGet) || has(self.tcpSocket)
                        || has(self.grpc)) : has(self.httpGet) ? !(has(self.tcpSocket)
                        || has(self.grpc)) : !(has(self.tcpSocket) && has(self.grpc))'
                  readinessProbe:
                    description: Overrides the readiness probe.
                    properties:
                      $patch:
                        description: 'Another spelling of strategy: replace for Replace,
                          delete for Remove, merge for Merge.'
                        enum:
                        - merge
                        - replace
                        - delete
                        type: string
                      exec:
                        description: Run a command in the container.
                        properties:
                          command:
                            description: The program and its arguments. No shell runs
                              it.
                            items:
                              type: string
                            minItems: 1
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      failureThreshold:
                        description: Failures in a row that count as unhealthy.
                        format: int32
                        minimum: 1
                        type: integer
                      grpc:
                        description: Call the gRPC health service.
                        properties:
                          mode:
                            description: Plaintext or TLS. Needs the GRPCContainerProbeTLS
                              feature gate.
                            enum:
                            - Plaintext
                            - TLS
                            - ""
                            type: string
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            description: A port number, or a name, which becomes its
                              number. Unset, the old handler's port is kept.
                            maxLength: 15
                            pattern: ^([0-9]+-?)*[a-z](-?[a-z0-9])*$
                            x-kubernetes-int-or-string: true
                          service:
                            description: The service to ask about.
                            type: string
                        type: object
                      httpGet:
                        description: Send an HTTP GET.
                        properties:
                          host:
                            description: The address to connect to, in place of the
                              pod's. Unset, the old handler's host is kept.
                            type: string
                          httpHeaders:
                            description: Request headers. The list replaces the old
                              one whole.
                            items:
                              description: HTTPHeader describes a custom header to
                                be used in HTTP probes
                              properties:
                                name:
                                  description: |-
                                    The header field name.
                                    This will be canonicalized upon output, so case-variant names will be understood as the same header.
                                  type: string
                                value:
                                  description: The header field value
                                  type: string
                              required:
                              - name
                              - value
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          path:
                            description: The path to request.
                            type: string
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            description: A port number, or the name of one of the
                              container's ports. Unset, the old handler's port is
                              kept.
                            maxLength: 15
                            pattern: ^([0-9]+-?)*[a-z](-?[a-z0-9])*$
                            x-kubernetes-int-or-string: true
                          protocol:
                            description: HTTP1 or HTTP2. Needs the H2CContainerProbe
                              feature gate.
                            enum:
                            - HTTP1
                            - HTTP2
                            - ""
                            type: string
                          scheme:
                            description: HTTP or HTTPS.
                            enum:
                            - HTTP
                            - HTTPS
                            - ""
                            type: string
                        type: object
                      initialDelaySeconds:
                        description: Seconds after the container starts during which
                          it is not probed.
                        format: int32
                        minimum: 0
                        type: integer
                      periodSeconds:
                        description: Seconds between attempts.
                        format: int32
                        minimum: 1
                        type: integer
                      strategy:
                        description: 'How the override meets the existing probe: Merge
                          (the default), Replace, AddIfMissing or Remove.'
                        enum:
                        - Merge
                        - Replace
                        - AddIfMissing
                        - Remove
                        type: string
                      successThreshold:
                        description: Successes in a row that count as healthy again.
                          Must be 1 for liveness and startup.
                        format: int32
                        minimum: 1
                        type: integer
                      tcpSocket:
                        description: Open a TCP connection.
                        properties:
                          host:
                            description: The address to connect to, in place of the
                              pod's. Unset, the old handler's host is kept.
                            type: string
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            description: A port number, or the name of one of the
                              container's ports. Unset, the old handler's port is
                              kept.
                            maxLength: 15
                            pattern: ^([0-9]+-?)*[a-z](-?[a-z0-9])*$
                            x-kubernetes-int-or-string: true
                        type: object
                      terminationGracePeriodSeconds:
                        description: Seconds between SIGTERM and SIGKILL when this
                          probe kills the container. Not for readiness.
                        format: int64
                        minimum: 1
                        type: integer
                      timeoutSeconds:
                        description: Seconds after which an attempt counts as failed.
                        format: int32
                        minimum: 1
                        type: integer
                    type: object
                    x-kubernetes-validations:
                    - message: a readiness probe takes no terminationGracePeriodSeconds
                      rule: '!has(self.terminationGracePeriodSeconds)'
                    - message: may have only one of exec, httpGet, tcpSocket and grpc
                      rule: 'has(self.exec) ? !(has(self.httpGet) || has(self.tcpSocket)
                        || has(self.grpc)) : has(self.httpGet) ? !(has(self.tcpSocket)
                        || has(self.grpc)) : !(has(self.tcpSocket) && has(self.grpc))'
                  startupProbe:
                    description: Overrides the startup probe.
                    properties:
                      $patch:
                        description: 'Another spelling of strategy: replace for Replace,
                          delete for Remove, merge for Merge.'
                        enum:
                        - merge
                        - replace
                        - delete
                        type: string
                      exec:
                        description: Run a command in the container.
                        properties:
                          command:
                            description: The program and its arguments. No shell runs
                              it.
                            items:
                              type: string
                            minItems: 1
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      failureThreshold:
                        description: Failures in a row that count as unhealthy.
                        format: int32
                        minimum: 1
                        type: integer
                      grpc:
                        description: Call the gRPC health service.
                        properties:
                          mode:
                            description: Plaintext or TLS. Needs the GRPCContainerProbeTLS
                              feature gate.
                            enum:
                            - Plaintext
                            - TLS
                            - ""
                            type: string
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            description: A port number, or a name, which becomes its
                              number. Unset, the old handler's port is kept.
                            maxLength: 15
                            pattern: ^([0-9]+-?)*[a-z](-?[a-z0-9])*$
                            x-kubernetes-int-or-string: true
                          service:
                            description: The service to ask about.
                            type: string
                        type: object
                      httpGet:
                        description: Send an HTTP GET.
                        properties:
                          host:
                            description: The address to connect to, in place of the
                              pod's. Unset, the old handler's host is kept.
                            type: string
                          httpHeaders:
                            description: Request headers. The list replaces the old
                              one whole.
                            items:
                              description: HTTPHeader describes a custom header to
                                be used in HTTP probes
                              properties:
                                name:
                                  description: |-
                                    The header field name.
                                    This will be canonicalized upon output, so case-variant names will be understood as the same header.
                                  type: string
                                value:
                                  description: The header field value
                                  type: string
                              required:
                              - name
                              - value
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          path:
                            description: The path to request.
                            type: string
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            description: A port number, or the name of one of the
                              container's ports. Unset, the old handler's port is
                              kept.
                            maxLength: 15
                            pattern: ^([0-9]+-?)*[a-z](-?[a-z0-9])*$
                            x-kubernetes-int-or-string: true
                          protocol:
                            description: HTTP1 or HTTP2. Needs the H2CContainerProbe
                              feature gate.
                            enum:
                            - HTTP1
                            - HTTP2
                            - ""
                            type: string
                          scheme:
                            description: HTTP or HTTPS.
                            enum:
                            - HTTP
                            - HTTPS
                            - ""
                            type: string
                        type: object
                      initialDelaySeconds:
                        description: Seconds after the container starts during which
                          it is not probed.
                        format: int32
                        minimum: 0
                        type: integer
                      periodSeconds:
                        description: Seconds between attempts.
                        format: int32
                        minimum: 1
                        type: integer
                      strategy:
                        description: 'How the override meets the existing probe: Merge
                          (the default), Replace, AddIfMissing or Remove.'
                        enum:
                        - Merge
                        - Replace
                        - AddIfMissing
                        - Remove
                        type: string
                      successThreshold:
                        description: Successes in a row that count as healthy again.
                          Must be 1 for liveness and startup.
                        format: int32
                        minimum: 1
                        type: integer
                      tcpSocket:
                        description: Open a TCP connection.
                        properties:
                          host:
                            description: The address to connect to, in place of the
                              pod's. Unset, the old handler's host is kept.
                            type: string
                          port:
                            anyOf:
                            - type: integer
                            - type: string
                            description: A port number, or the name of one of the
                              container's ports. Unset, the old handler's port is
                              kept.
                            maxLength: 15
                            pattern: ^([0-9]+-?)*[a-z](-?[a-z0-9])*$
                            x-kubernetes-int-or-string: true
                        type: object
                      terminationGracePeriodSeconds:
                        description: Seconds between SIGTERM and SIGKILL when this
                          probe kills the container. Not for readiness.
                        format: int64
                        minimum: 1
                        type: integer
                      timeoutSeconds:
                        description: Seconds after which an attempt counts as failed.
                        format: int32
                        minimum: 1
                        type: integer
                    type: object
                    x-kubernetes-validations:
                    - message: successThreshold must be 1
                      rule: '!has(self.successThreshold) || self.successThreshold
                        == 1'
                    - message: may have only one of exec, httpGet, tcpSocket and grpc
                      rule: 'has(self.exec) ? !(has(self.httpGet) || has(self.tcpSocket)
                        || has(self.grpc)) : has(self.httpGet) ? !(has(self.tcpSocket)
                        || has(self.grpc)) : !(has(self.tcpSocket) && has(self.grpc))'
                type: object
              image:
                description: The image of both components.
                type: string
            required:
            - image
            type: object
          status:
            description: ShopStatus is what came of it.
            properties:
              conditions:
                description: ProbesApplied is false, and says why, if an override
                  was not applied.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
