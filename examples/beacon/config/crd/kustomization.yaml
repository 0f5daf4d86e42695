resources: [bases/beacons.yaml]
