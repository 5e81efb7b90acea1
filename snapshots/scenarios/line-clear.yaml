name: four lines at once
seed: 26
steps:
  - press: start
  - press: [right, right, up]
  - press: [a, right, right, right, up]
  - press: [left, up]
  - press: [a, right, up]
  - press: [a, up]
  - press: [a, left, left, left, left, up]
  - press: [left, left, left, up]
  - press: [a, right, right, right, up]
  - press: [a, a, left, up]
  - press: [left, left, left, left, up]
  - press: [a, right, right, right, right, down, down]
  - snapshot: ready-for-four
  - press: up
  - wait: 20ms
  - expect: { lines: 4, pieces: 11 }
  - snapshot: clearing
  # A press during the animation is not dropped: it cuts it short and acts on the next piece.
  - press: up
  - expect: { lines: 4, pieces: 12 }
  - wait: 2s
  - snapshot: cleared
