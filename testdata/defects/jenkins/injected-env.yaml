settle: 1
description: the operator deletes and recreates Pod jenkins-builds for ever
operator: jenkins
profiles: [workload-identity]
fails:
  property: converges
steps:
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata:
        name: builds
      spec:
        master:
          imagePullSecrets: []
