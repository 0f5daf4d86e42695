settle: 1
description: Naming the default class leaves admission nothing to fill in.
operator: jenkins
profiles: [default-priority-class]
steps:
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata: {name: ci}
      spec:
        master:
          priorityClassName: cluster-default
          containers:
            - {name: jenkins-master}
