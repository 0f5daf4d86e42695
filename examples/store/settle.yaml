version: 1
main: ./cmd
ready: self.status.ready
application:
  tcp:
    - {ports: [7000], program: go run ./standin}
