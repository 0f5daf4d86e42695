settle: 1
description: 'Jenkins builds is never deleted: it keeps the finalizers [jenkins.io/final-backup]'
operator: jenkins
seed: 2062
fails:
  property: cleans-up
steps:
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata:
        name: builds
        namespace: team-a
      spec: {}
  - delete:
      kind: Namespace
      name: team-a
