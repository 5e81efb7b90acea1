name: sound
seed: 7
steps:
  - tone: silent
  # The tune opens D5, A4, D5.
  - press: start
  - tone: 587
  - wait: 400ms
  - tone: 440
  # An effect sounds over it, and the tune keeps time underneath.
  - hold: a
  - tone: 1319
  - wait: 150ms
  - release: a
  - tone: 587
  - press: start
  - tone: silent
  - wait: 1s
  - press: start
  - tone: 587
