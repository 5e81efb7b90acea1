name: the dice tumble while the button is held
seed: 4
steps:
  - expect: { total: 12 }
  - hold: roll
  - snapshot: first-tumble
  - wait: 79ms
  - budget: { spi-bytes: 1200 }
  - wait: 421ms
  - release: roll
  - snapshot: at-rest
  - budget: { spi-bytes: 7000 }
  - wait: 1min
  - budget: { spi-bytes: 0 }
