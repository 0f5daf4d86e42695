settle: 1
description: the operator deletes and recreates Pod jenkins-builds for ever
operator: jenkins
profiles: [always-pull-images]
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
          containers:
            - name: jenkins-master
            - name: backup
              image: example.com/backup:1.0
              imagePullPolicy: IfNotPresent
