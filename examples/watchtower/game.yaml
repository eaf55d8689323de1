# Half a minute of play, with every kind of sound.
length: 30s
events:
  - {at: 0s, play: new-landscape}
  - {at: 7s, play: watcher-turns}
  - {at: 8s, play: absorb}
  - {at: 9.5s, play: create}
  - {at: 11s, play: ping, pitch: 196}
  - {at: 12s, play: drone-turns}
  - {at: 13.5s, play: watcher-turns}
  - {at: 14s, play: scanner}
  - {at: 16.3s, play: ping}
  - {at: 17s, play: watcher-turns}
  - {at: 18.3s, play: ping}
  - {at: 20s, stop-all: true}
  - {at: 20s, play: game-over}
