settle: 1
description: 'an edit never reached a Pod of Deployment ollama-model-model-sample: spec.initContainers[name=ollama-image-pull].args[1] is still "until curl -f http://ollama-models-store:11434/api/version; do echo ''…'
seed: 1642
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
  - apply:
      apiVersion: ollama.ayaka.io/v1
      kind: Model
      metadata:
        name: model-sample
        labels:
          app.kubernetes.io/managed-by: kustomize
          app.kubernetes.io/name: ollama-operator
      spec:
        image: example.com/does-not-exist:1
