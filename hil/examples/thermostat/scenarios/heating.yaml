name: the knob and the room decide whether it heats
steps:
  - turn: { knob: 5 }                  # half a degree a detent
  - expect: { target: 225, mode: heating }
  - snapshot: heating
  - set: { sensor.temperature: 5888 }  # 23 degrees, in 1/256
  - wait-until: { mode: idle, within: 1s }
  - turn: { knob: -1 }
  - expect: { target: 220 }
  - snapshot: warm
