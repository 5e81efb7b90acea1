name: demo and standby
steps:
  - wait: 29s
  - expect: { screen: title }
  - wait-until: { screen: demo, within: 2s }
  - wait: 20s
  - expect: { screen: demo, lines: ">= 5" }
  - tone: silent
  - snapshot: demo
  - wait-until: { screen: standby, within: 41s }
  - snapshot: standby
  - budget: { spi-bytes: 1149238 }
  - wait: 60min
  - budget: { spi-bytes: 0 }
  # The press that wakes it does nothing else, and the demo has left nothing behind.
  - press: start
  - expect: { screen: title, storage: blank, best: 0 }
  - snapshot: woken
