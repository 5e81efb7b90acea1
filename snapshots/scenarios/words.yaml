name: what the screens say
steps:
  - expect-text: PRESS START
  - press: start
  - expect-log: "screen: playing"
  - expect-text: MARATHON
  - press: start
  - expect-text: { text: PAUSED, within: 1s }
