settle: 1
description: RoleBinding jenkins-operator-builds-cr-view is missing, unlike after never having had what was deleted
operator: jenkins
fails:
  property: cleans-up
steps:
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata:
        name: builds
      spec:
        roles:
          - kind: ClusterRole
            name: view
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata:
        name: builds-cr-view
      spec: {}
  - delete:
      kind: Jenkins
      name: builds
