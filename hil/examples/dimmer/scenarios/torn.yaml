name: a save that the power cuts short leaves the one before
steps:
  - touch: { x: 30, y: 88 }
  - touch: { x: 25, y: 122 }
  - touch: { x: 30, y: 88 }
  - expect: { lamp: low }
  - cut-power: { flash: 2 }
  - touch: { x: 25, y: 122 }
  - expect-log: the power fails
  - expect: { lamp: high }
