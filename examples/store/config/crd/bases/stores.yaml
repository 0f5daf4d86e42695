apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: stores.example.com}
spec:
  group: example.com
  names: {kind: Store, plural: stores}
  scope: Namespaced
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
                name: {type: string, maxLength: 40, pattern: '^[a-z][a-z0-9-]*$'}
            spec:
              type: object
              required: [members, version]
              properties:
                members: {type: integer, minimum: 1, maximum: 5}
                version: {type: string, pattern: '^[0-9]\.[0-9]$'}
            status:
              type: object
              properties:
                ready: {type: boolean}
