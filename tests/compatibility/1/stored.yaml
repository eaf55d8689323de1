# What the files in ps1/ and dreamcast/ were built from. They are never built again.
keyon: 1
name: stored
targets: [ps1, dreamcast]
ps1: {reverb: room, streams: {count: 2}}
dreamcast: {reverb: room, streams: {count: 2}}
buses:
  speech: {ducks: {music: -9dB}}
ambience:
  list: [low, high]
  tags: {holiday: bells}
banks:
  level: [roar]
sounds:
  beep: {synth: {pitch: 440Hz, length: 400ms}, rate: 8000}
  roar: {synth: {pitch: 150Hz, length: 400ms}, rate: 8000, bus: speech}
  low: {synth: {pitch: 200Hz, length: 100ms}, rate: 8000, loop: true}
  high: {synth: {pitch: 300Hz, length: 100ms}, rate: 8000, loop: true}
  bells: {synth: {pitch: 500Hz, length: 100ms}, rate: 8000, loop: true}
  theme: {synth: {pitch: 600Hz, length: 1s}, rate: 8000, mode: stream, loop: true}
  coda: {synth: {pitch: 700Hz, length: 1s}, rate: 8000, mode: stream, loop: true}
  calm: {synth: {length: 1s}, mode: xa, interleave: match, targets: ps1}
  excited: {synth: {length: 1s}, mode: xa, interleave: match, targets: ps1}
  song: {file: ../../../examples/shanty/haul.mid, soundfont: ../../../examples/shanty/band.sf2, rate: 8000}
