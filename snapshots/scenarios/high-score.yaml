name: a high score survives power loss
seed: 7
steps:
  - press: start
  - repeat: { times: 15, steps: [press: up] }
  - wait: 5s
  - expect: { screen: game-over }
  - snapshot: game-over
  - press: start
  - expect: { screen: name-entry }
  # Holding a direction runs through the alphabet.
  - hold: up
  - wait: 1450ms
  - release: up
  - press: [a, down, down, down, down, left, right, up, up, up, up, up, up, up, up, up, up, up, up, right, up]
  - snapshot: name-entry
  - press: a
  - expect: { screen: high-scores, best-name: MIB }
  - snapshot: new-high-score
  - power-cycle
  - expect: { screen: title, storage: ok, best-name: MIB, best: "> 0", suspended: false }
  - snapshot: title-with-best
  # The power goes before a name is chosen: the score is kept under the last one used.
  - press: [start, left, left, left]
  - repeat: { times: 16, steps: [press: up] }
  - expect: { screen: game-over }
  - power-cycle
  - press: [a, down, down, a]
  - expect: { screen: high-scores }
  - snapshot: high-scores
