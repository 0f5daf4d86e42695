apiVersion: example.com/v1
kind: Store
metadata: {name: orders}
spec: {members: 3, version: "1.0"}
