settle: 1
description: the operator deletes and recreates Pod jenkins-builds for ever
operator: jenkins
profiles: [limit-range]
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
              command:
                - /var/jenkins/scripts/init.sh && exec jenkins.sh
              env:
                - name: JAVA_OPTS
                  value: -Djenkins.install.runSetupWizard=false -Djava.awt.headless=true
              image: example.com/jenkins:2.0
              imagePullPolicy: IfNotPresent
              livenessProbe:
                httpGet:
                  port: http
              readinessProbe:
                httpGet:
                  port: http
              resources:
                limits:
                  memory: 1024Mi
