settle: 1
description: "Every step, and values that YAML is apt to misread: é \U0001F600"
profiles: [limit-range, always-pull-images]
seed: 18446744073709551615
fails:
  property: rollout
  field: image
steps:
  - apply:
      apiVersion: example.com/v1
      kind: Shop
      metadata:
        name: demo
        labels:
          "1.10": "0755"
          "null": "~"
          "on": "y"
      spec:
        empty:
          - {}
          - []
          - null
        numbers:
          - 0
          - -1
          - 9007199254740993
          - 0.5
          - 1e+30
          - -1e-9
        text: |
          one

            two
          ---
          ...
        words:
          - "no"
          - "1e3"
          - "0x1F"
          - "1_000"
          - "12:30"
          - "2024-01-02"
          - "<<"
          - "="
          - ""
          - " a"
          - 'a: b'
          - '# c'
          - '*d'
          - "\N�\t"
          - ".inf"
          - "0o7"
          - "+1"
          - nO
    wait: 0s
  - patch:
      kind: Shop
      name: demo
      set:
        metadata.labels["a.b/c"]: "1"
        spec.words[0]: null
  - patch:
      apiVersion: example.com/v1
      kind: Shop
      namespace: default
      name: demo
      merge:
        spec:
          text: null
  - delete:
      kind: Pod
      name: web-0
      propagation: Orphan
  - advance: 1h30m
  - fault:
      kind: api-error
      verb: write
      resource: pods
      name: web-*
      error: "500"
      applied: true
      skip: 1
      count: 2
      for: 1m30s
  - restart: true
  - upgrade: true
  - settle: true
  - expect:
      kind: Shop
      name: demo
      values:
        status.ready: true
  - expect:
      kind: Pod
      name: web-0
      absent: true
