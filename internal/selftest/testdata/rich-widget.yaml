apiVersion: example.com/v1
kind: Widget
metadata:
  name: demo
spec:
  image: example.com/app:1
  replicas: 2
  sidecar: {name: proxy, image: "example.com/proxy:1"}
