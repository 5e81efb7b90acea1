name: a paused game survives power loss
seed: 3
steps:
  - press: [start, up, left, left, left, up, select, start]
  - expect: { screen: paused, pieces: 2, score: 76, suspended: true }
  - power-cycle
  - expect: { screen: title, storage: ok, suspended: true }
  - snapshot: title-with-suspended-game
  - press: start
  - expect: { screen: paused, pieces: 2, score: 76 }
  - press: start
  - expect: { screen: playing }
  - snapshot: resumed
  # Leaving a game keeps it.
  - press: [up, start, select, a]
  - expect: { screen: menu }
  - snapshot: menu-with-continue
  - press: [a, start]
  - expect: { screen: playing, pieces: 3 }
  # Once it has ended there is nothing to continue.
  - repeat: { times: 15, steps: [press: up] }
  - expect: { screen: game-over }
  - power-cycle
  - expect: { screen: title, suspended: false }
