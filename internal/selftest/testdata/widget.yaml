apiVersion: example.com/v1
kind: Widget
metadata:
  name: demo
spec:
  image: example.com/app:1
  replicas: 1
