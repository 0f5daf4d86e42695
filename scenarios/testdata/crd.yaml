apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: shops.example.com
spec:
  group: example.com
  names: {kind: Shop, plural: shops}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                paused: &bool {type: boolean}
                motto: &string {type: string}
                values: *string
                mode: {type: string, enum: [Open, Closed]}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
                tiers:
                  type: array
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: *string
                      replicas: &integer {type: integer}
                      pod:
                        type: object
                        required: [containers]
                        properties:
                          nodeSelector: {type: object, additionalProperties: *string}
                          hostname: *string
                          securityContext:
                            type: object
                            properties: {runAsUser: *integer, fsGroup: *integer}
                          containers:
                            type: array
                            items:
                              type: object
                              required: [name]
                              properties:
                                name: *string
                                image: *string
                                args: {type: array, items: *string}
                                env:
                                  type: array
                                  items:
                                    type: object
                                    required: [name]
                                    properties: {name: *string, value: *string}
                                ports:
                                  type: array
                                  items:
                                    type: object
                                    required: [port]
                                    properties: {name: *string, port: {x-kubernetes-int-or-string: true}}
                                securityContext:
                                  type: object
                                  properties: {runAsUser: *integer, privileged: *bool}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
