namespace: beacon-system
namePrefix: beacon-
resources: [../crd, ../rbac, ../manager, ../webhook]
