name: a power cut forgets the time, which is kept in a static
steps:
  - press: [more, start]
  - wait: 5s
  - power-cycle
  - press: more
  - wait: 1min
  - expect: { alarm: low }
  - snapshot: half-a-minute
