settle: 1
description: With Always on every container, the forced policy changes nothing.
operator: jenkins
profiles: [always-pull-images]
steps:
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata: {name: ci}
      spec:
        master:
          containers:
            - {name: jenkins-master, image: "example.com/jenkins:2.0", imagePullPolicy: Always}
            - {name: backup, image: "example.com/backup:1.0", imagePullPolicy: Always}
