# The calls that a game would make. Hear them with: keyon play --target T --scene scene.yaml
length: 2s
events:
  - {at: 0s, play: jump}
  - {at: 400ms, play: jump}
  - {at: 1s, play: crash}
