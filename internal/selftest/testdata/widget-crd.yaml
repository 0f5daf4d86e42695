apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            metadata:
              type: object
              properties:
                name: {type: string, maxLength: 40}
            spec:
              type: object
              required: [image]
              properties:
                image: {type: string}
                replicas: {type: integer, minimum: 0, maximum: 3, default: 1}
                policy: {type: string, enum: [OrderedReady, Parallel], default: Parallel}
                greeting: {type: string}
                args: {type: array, items: {type: string}}
                resources:
                  type: object
                  properties:
                    limits: &quantities
                      type: object
                      additionalProperties:
                        anyOf: [{type: integer}, {type: string}]
                        x-kubernetes-int-or-string: true
                    requests: *quantities
            status:
              type: object
              properties:
                phase: {type: string}
                checked: {type: string, format: date-time}
                conditions:
                  type: array
                  items: {type: object, x-kubernetes-preserve-unknown-fields: true}
