resources: [manager.yaml]
configMapGenerator:
  - {name: settings, literals: [registry=registry.example.com]}
