name: I2S is named as having no model, and takes its time
steps:
  - expect-text: { text: HELLO, within: 2s }
  - send: { console: p }
  - expect-log: { text: I2S0 has no model, within: 1s }
  - expect-log: { text: played for 200 ms, within: 1s }
