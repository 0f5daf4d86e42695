settle: 1
description: Role jenkins-operator-builds is missing, unlike after the same steps without faults
operator: jenkins
fails:
  property: recovers
steps:
  - fault:
      kind: api-error
      resource: serviceaccounts
      for: 30s
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata:
        name: builds
      spec: {}
