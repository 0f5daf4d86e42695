settle: 1
description: RoleBinding jenkins-operator-plain is missing, unlike after the same steps without faults
operator: jenkins
fails:
  property: recovers
steps:
  - fault:
      kind: api-error
      resource: rolebindings
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata:
        name: plain
      spec: {}
