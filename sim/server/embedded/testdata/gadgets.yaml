# Each version has a default that the other lacks, and v2 lacks a field.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gadgets.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions:
    - name: v1
      served: true
      storage: true
      selectableFields: [{jsonPath: .spec.colour}]
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                colour: {type: string, default: grey}
                size: {type: integer}
            status:
              type: object
              default: {}
              properties:
                phase: {type: string, default: New}
    - name: v2
      served: true
      storage: false
      selectableFields: [{jsonPath: .spec.size}]
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: {type: integer, default: 1}
            status:
              type: object
              properties:
                phase: {type: string}
