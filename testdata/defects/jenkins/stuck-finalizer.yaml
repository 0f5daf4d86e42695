settle: 1
description: 'Jenkins plain is never deleted: it keeps the finalizers [jenkins.io/final-backup]'
operator: jenkins
fails:
  property: cleans-up
steps:
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata:
        name: plain
        namespace: team-a
      spec: {}
  - delete:
      kind: Namespace
      name: team-a
