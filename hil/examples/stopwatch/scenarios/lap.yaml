name: time a lap
steps:
  - snapshot: ready
  - press: start
  - wait: 83s
  - snapshot: running
  - press: start
  - wait: 5s
  - expect: { tenths: 830 }
  - press: clear
  - expect: { tenths: 0 }
