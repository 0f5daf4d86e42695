settle: 1
description: 'the server keeps rejecting a child: Deployment.apps "ollama-model-model-sample-with-a-long-name-with-a-long-name-with-a-long-namx" is invalid: [metadata.labels: Invalid value: "ollama-model-model-sample-with-a-long-name-with-a-long-name-with-a-long-namx": must be no more than 63 bytes, spec.selector: Invalid value: {"matchLabels":{"app":"ollama-model-model-sample-with-a-long-name-with-a-long-name-with-a-long-namx","model.ollama.ayaka.io":"model-sample-with-a-long-name-with-a-long-name-with-a-long-namx","model.ollama.ayaka.io/name":"model-sample-with-a-long-name-with-a-long-name-with-a-long-namx","ollama.ayaka.io/type":"model"}}: invalid label selector, spec.selector.matchLabels: Invalid value: "ollama-model-model-sample-with-a-long-name-with-a-long-name-with-a-long-namx": must be no more than 63 bytes]'
seed: 766
steps:
  - apply:
      apiVersion: ollama.ayaka.io/v1
      kind: Model
      metadata:
        name: model-sample-with-a-long-name-with-a-long-name-with-a-long-namx
        labels:
          app.kubernetes.io/managed-by: kustomize
          app.kubernetes.io/name: ollama-operator
      spec:
        image: phi
