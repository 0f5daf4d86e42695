settle: 1
description: there are 7 of Service ollama-srv-4821a7, and 2 after the same steps without faults
steps:
  - apply:
      apiVersion: ollama.ayaka.io/v1
      kind: Model
      metadata:
        name: model-sample
        labels:
          app.kubernetes.io/managed-by: kustomize
          app.kubernetes.io/name: ollama-operator
      spec:
        image: phi
  - fault:
      kind: lag
      resource: services
      for: 30s
  - apply:
      apiVersion: ollama.ayaka.io/v1
      kind: Model
      metadata:
        name: model-sample-b
        labels:
          app.kubernetes.io/managed-by: kustomize
          app.kubernetes.io/name: ollama-operator
      spec:
        image: phi
