settle: 1
description: Deployment serving-router keeps spec.template.spec.containers[name=router].image = "drifted:1", unlike after the same steps without faults
operator: rbg
fails:
  property: heals
steps:
  - apply:
      apiVersion: workloads.x-k8s.io/v1alpha1
      kind: RoleBasedGroup
      metadata:
        name: serving
      spec:
        roles:
          - name: router
            template:
              spec:
                containers:
                  - name: router
                    image: example.com/router:1.0
            workload:
              kind: Deployment
  - fault:
      kind: drift
      resource: deployments
      name: serving-router
