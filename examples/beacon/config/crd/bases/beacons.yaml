apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: beacons.example.com}
spec:
  group: example.com
  names: {kind: Beacon, plural: beacons}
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
            spec:
              type: object
              required: [version]
              properties:
                version: {type: string, pattern: '^[0-9]\.[0-9]$'}
                replicas: {type: integer, minimum: 1, maximum: 5, default: 1}
                env: {type: object, additionalProperties: {type: string}}
            status:
              type: object
              properties:
                address: {type: string}
                version: {type: string}
