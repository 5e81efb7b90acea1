name: a low battery keeps the lamp off
before-boot:
  - set: { adc.battery: 3000 }
steps:
  - touch: { x: 30, y: 88 }
  - expect: { lamp: low }
  - snapshot: battery-low
  - set: { adc.battery: 4000 }
  - wait-until: { lamp: high, within: 100ms }
