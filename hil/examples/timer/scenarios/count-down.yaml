name: the timer counts down and rings until a button is pressed
steps:
  - press: [more, more, start]
  - wait: 15s
  - snapshot: running
  - wait-until: { alarm: high, within: 45s }
  - snapshot: ringing
  - press: start
  - wait: 1s
  - expect: { alarm: low }
  - snapshot: empty
