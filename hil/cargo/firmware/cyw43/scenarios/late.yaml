name: it joins once there is a network, and lights the LED
before-boot:
  - set: { network: down }
steps:
  - wait: 5s
  - expect: { wifi-gpio0: low, network.joined: false }
  - set: { network: up }
  - wait-until: { wifi-gpio0: high, within: 5s }
