settle: 1
description: Deployment ollama-model-model-sample keeps spec.template.spec.containers[name=server].image = "drifted:1", unlike after the same steps without faults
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
      kind: drift
      resource: deployments
      name: ollama-model-model-sample
