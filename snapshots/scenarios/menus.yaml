name: menus and settings
seed: 7
steps:
  - press: a
  - expect: { screen: menu }
  - snapshot: menu
  - press: [up, a]
  - expect: { screen: test-card }
  - snapshot: test-card
  - press: [b, up, up, a, right]
  - expect: { screen: high-scores }
  - snapshot: no-high-scores
  - press: [b, down, a]
  - expect: { screen: settings }
  - press: down
  - snapshot: settings
  # Classic scoring, no ghost, the shortest DAS but one, instant repeats, no sound, level 5.
  - press: [right, down, right, down, left, left, left, left, left, down, left, left, down, left]
  - press: [down, right, right, right, right]
  - snapshot: settings-changed
  - power-cycle
  - press: [start, down, down]
  - expect: { screen: playing, level: 5, score: 0 }
  - tone: silent
  - hold: right
  - wait: 83ms
  - snapshot: with-changed-settings
