# Half a minute on the island.
length: 30s
events:
  - {at: 0s, ambience: ocean, over: 1s}
  - {at: 1s, play: gull, pan: -60%}
  - {at: 2.0s, play: step}
  - {at: 2.4s, play: step}
  - {at: 2.8s, play: step}
  - {at: 3.2s, play: step}
  - {at: 4s, play: gull, pan: 40%}

  - {at: 5s, play: plane, pan: left, pitch: 150ct, over: 3s}
  - {at: 5s, fade: plane, pan: right, over: 7s}
  - {at: 7.5s, fade: plane, pitch: -150ct, over: 2s}
  - {at: 9s, stop: plane, over: 3s}

  - {at: 13s, ambience: stormy, over: 3s}
  - {at: 16s, play: thunder}
  - {at: 22s, tag: christmas, over: 2s}
  - {at: 28s, ambience: off, over: 1500ms}
