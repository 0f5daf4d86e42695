settle: 1
description: RoleBinding jenkins-operator-plain is missing, unlike after the same steps without faults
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
      kind: remove
      resource: rolebindings
      name: jenkins-operator-plain
