settle: 1
description: the operator deletes and recreates Pod jenkins-builds for ever
operator: jenkins
seed: 3899
fails:
  property: converges
steps:
  - apply:
      apiVersion: v1
      kind: Secret
      metadata:
        name: extra-secret-a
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
                failureThreshold: 12
                httpGet:
                  path: /login
                  port: http
                  scheme: HTTP
                periodSeconds: 10
                successThreshold: 1
                timeoutSeconds: 5
              readinessProbe:
                failureThreshold: 3
                httpGet:
                  path: /login
                  port: 8080
                  scheme: HTTP
                periodSeconds: 10
                successThreshold: 1
                timeoutSeconds: 1
              resources:
                limits:
                  memory: 1Gi
                requests:
                  memory: 512Mi
          tolerations: []
        roles:
          - kind: ClusterRole
            name: view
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
                failureThreshold: 12
                httpGet:
                  path: /login
                  port: http
                  scheme: HTTP
                periodSeconds: 10
                successThreshold: 1
                timeoutSeconds: 5
              readinessProbe:
                failureThreshold: 3
                httpGet:
                  path: /login
                  port: 8080
                  scheme: HTTP
                periodSeconds: 10
                successThreshold: 1
                timeoutSeconds: 1
              resources:
                limits:
                  memory: 1024Mi
                requests:
                  memory: 512Mi
          tolerations: []
        roles:
          - kind: ClusterRole
            name: view
