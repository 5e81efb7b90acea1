name: I2S is named as having no model, and takes its time
steps:
  - expect-log: { text: "console: ready", within: 1s }
  - send: { console: p }
  - expect-log: { text: I2S has no model, within: 1s }
  - expect-log: { text: played for 100 ms, within: 1s }
