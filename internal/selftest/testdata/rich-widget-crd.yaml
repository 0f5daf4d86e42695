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
                greeting: {type: string}
                storage: {type: string, enum: [1Gi, 2Gi, 3Gi], default: 1Gi}
                expose: {type: string, enum: [ClusterIP, NodePort, LoadBalancer]}
                sidecar:
                  type: object
                  required: [name, image]
                  properties:
                    name: {type: string, enum: [proxy, app]}
                    image: {type: string}
                maxReplicas: {type: integer, minimum: 3, maximum: 5}
                paused: {type: boolean}
                partition: {type: integer, minimum: 0, maximum: 2}
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
