settle: 1
description: >-
  A cluster has a default PriorityClass and the resource names none. Each new
  Pod is deleted at once, so it always shows as terminating.
operator: jenkins
profiles: [default-priority-class]
fails: {property: converges, field: priorityClassName}
steps:
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata: {name: ci}
      spec:
        master:
          containers:
            - {name: jenkins-master}
