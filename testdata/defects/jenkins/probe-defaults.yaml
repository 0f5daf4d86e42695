settle: 1
description: the operator deletes and recreates Pod jenkins-plain for ever
operator: jenkins
profiles: [workload-identity]
fails:
  property: converges
steps:
  - apply:
      apiVersion: jenkins.io/v1alpha2
      kind: Jenkins
      metadata:
        name: plain
      spec:
        master:
          containers:
            - name: jenkins-master
              readinessProbe:
                httpGet:
                  port: 8080
