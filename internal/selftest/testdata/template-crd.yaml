apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: templates.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Template, plural: templates}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {image: {type: string}}}}}
