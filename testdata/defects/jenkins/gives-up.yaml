settle: 1
description: ConfigMap jenkins-operator-base-configuration-plain is missing, unlike after the same steps without faults
operator: jenkins
fails:
  property: recovers
steps:
  - fault:
      kind: api-error
      resource: secrets
      for: 20m
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata:
        name: plain
      spec: {}
