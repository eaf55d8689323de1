# keyon play --target ps1 --scene voyage.yaml
length: 42s
events:
  - {at: 0s, play: haul}
  - {at: 0s, fade-track: haul, track: Squeezebox, volume: silent}
  - {at: 6s, fade-track: haul, track: Squeezebox, volume: 0dB, over: 2s}
  - {at: 11s, play: bell}
  - {at: 12s, tempo: haul, speed: 1.2x, over: 6s}
  - {at: 24s, play: bell}
  - {at: 24s, switch: haul, to: becalmed, on: bar}
  - {at: 39s, stop: becalmed, over: 2s}
