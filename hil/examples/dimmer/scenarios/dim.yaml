name: dim the screen, light the lamp and save
steps:
  - snapshot: start
  - swipe: { from: [230, 37], to: [106, 37], for: 1s }
  - touch: { x: 30, y: 88 }
  - expect: { backlight.percent: 40, lamp: high }
  - snapshot: dimmed
  - touch: { text: Save }
  - power-cycle
  - expect: { backlight.percent: 40, lamp: high }
