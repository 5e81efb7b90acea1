version: 1
name: every step
description: Format version 1, whole.
author: nobody
seed: 0x2a
allow: [deselected]
steps:
  - press: up
  - tone: 440Hz
  - hold: [stray, dark]
  - wait: 1.5s
  - release: [stray, dark]
  - repeat:
      times: 2
      steps:
        - press: up
  - wait-until: { tone: silent, within: 1min }
  - expect: { count: ">= 3", state: idle }
  - budget: { spi-bytes: 1_000, frame-bytes: 100 }
  - set: { sensor.heat: 21 }
  - turn: { knob: -2 }
  - power-cycle
  - expect: { heat: 21, count: 0 }
  - screenshot: lamp.png
  - snapshot: lamp
