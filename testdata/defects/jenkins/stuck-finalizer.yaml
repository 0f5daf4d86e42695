settle: 1
description: 'Jenkins plain-b is never deleted: it keeps the finalizers [jenkins.io/final-backup]'
operator: jenkins
seed: 956
fails:
  property: cleans-up
steps:
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata:
        name: plain-b
        namespace: team-a
      spec: {}
  - delete:
      kind: Namespace
      name: team-a
