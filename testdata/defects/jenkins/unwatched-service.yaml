settle: 1
description: Service jenkins-operator-slave-plain keeps spec.selector.app = "drifted", unlike after the same steps without faults
operator: jenkins
fails:
  property: heals
steps:
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata:
        name: plain
      spec: {}
  - fault:
      kind: drift
      skip: 4
