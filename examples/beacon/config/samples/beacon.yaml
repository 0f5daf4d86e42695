apiVersion: example.com/v1
kind: Beacon
metadata: {name: north}
spec:
  version: "1.0"
  replicas: 2
  env: {COLOUR: green, PERIOD: 5s, RANGE: "12"}
