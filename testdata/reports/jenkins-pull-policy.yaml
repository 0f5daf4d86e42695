settle: 1
description: >-
  A cluster forces every pull policy to Always. The backup
  sidecar asks for IfNotPresent, and the Pod is restarted without end.
operator: jenkins
profiles: [always-pull-images]
fails: {property: converges, field: imagePullPolicy}
steps:
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata: {name: ci}
      spec:
        master:
          containers:
            - {name: jenkins-master, image: "example.com/jenkins:2.0", imagePullPolicy: Always}
            - {name: backup, image: "example.com/backup:1.0", imagePullPolicy: IfNotPresent}
