# Every key of project format 1. Later releases must build it as it stands.
keyon: 1
name: every
targets: [ps1, dreamcast, vcs, bbc]
headroom: 9dB
fit: auto
effort: fast
soundfont: band.sf2

ps1:
  voices: 2-23
  reserve: 4KiB
  region: pal
  reverb: {preset: room, volume: -9dB}
  streams: {count: 2, buffer: 32KiB, main-ram: 32KiB}
dreamcast:
  voices: 0-47
  reserve: 8KiB
  region: ntsc
  song-voices: 32
  reverb: {preset: hall, volume: -9dB, decay: 2s, pre-delay: 20ms, damping: 5kHz}
  echo: {delay: 250ms, feedback: -12dB, volume: -3dB}
  streams: {count: 1}
  osb: true
vcs: {region: pal, ram: 0xE0, assembler: ca65, short-messages: true, auto-channel: true, borrow: false}
bbc:
  origin: 0x2000
  zero-page: 0x60
  memory: 8KiB
  vgm-buffer: 0x5000
  update: vsync
  driver: direct
  tuning: equal
  envelopes: ENVELOPE 4,1,0,0,0,0,0,0,126,-8,0,-8,126,0
  volume-keys: {ping: ping, every: 200ms}

buses:
  speech:
    volume: -1dB
    ducks:
      music: -9dB
      ambience: {volume: -6dB, attack: 50ms, release: 1s}

ambience:
  list: [sea]
  tags: {holiday: hum}

banks:
  common: {sounds: [sea, hum], always: true}
  cave: [step]
  boss: {sounds: [engine], with: cave}

sounds:
  sea:
    file: noise.wav
    rate: 11025
    loop: {length: 1s, crossfade: 200ms}
    bus: ambience
    targets: &sampled [ps1, dreamcast]
  hum:
    file: tone.wav
    loop: {start: 100ms, end: 22050samples}
    targets: *sampled
  step:
    file: [tone.wav, noise.wav]
    channels: 1
    trim: -50dB
    normalize: -20LUFS
    effort: normal
    compensate: false
    priority: 3
    limit: 2
    steal: false
    volume: -3dB
    pan: -50%
    pitch: 2st
    vary: {pitch: 80ct, volume: 2dB}
    reverb: true
    envelope: {attack: 10ms, decay: 200ms, sustain: -9dB, fade: 4s, release: 300ms}
    targets: *sampled
  engine:
    file: tone.wav
    loop-count: 2
    bus: speech
    targets: *sampled
    ps1: {adsr: [0x00FF, 0x0007]}
    dreamcast:
      format: pcm8
      filter:
        cutoff: 400Hz
        resonance: 6dB
        sweep: [{to: 6kHz, over: 200ms}]
        release: {to: 200Hz, over: 300ms}
      lfo: {rate: 6Hz, wave: triangle, vibrato: 27ct, tremolo: 3dB}
      echo: -12dB
      direct: -3dB
  theme: {file: tone.wav, mode: stream, targets: *sampled}
  talk: {file: tone.wav, mode: xa, interleave: match, interleave-data: data.bin, targets: ps1}
  title: {file: tone.wav, mode: cdda, targets: ps1}
  song: {file: haul.mid, soundfont: band.sf2, voices: 12, targets: *sampled}

  ping:
    synth:
      - wave: pulse
        duty: 40%
        pitch: [1200Hz, 600Hz]
        volume: {0ms: 0dB, 300ms: -12dB}
        length: 300ms
        delay: 20ms
        vibrato: {depth: 150ct, rate: 5Hz}
        arpeggio: {steps: [0, 7st], every: 60ms}
    vcs:
      frames:
        - {audc: 4, audf: 10, audv: 15, hold: 3}
        - {audf: 12, loop: true}
    bbc:
      basic: SOUND &11,4,148,4
  rows: {data: [8, 4, 15, 0x83, 0xFF], targets: vcs}
  random: {routine: random, targets: vcs}
  tune:
    notes: tempo=120 C5/8 E5 G5
    channel: 1
    targets: [vcs, bbc]
    vcs: {audc: [4, 12]}
    bbc: {instrument: "ENVELOPE 1,1,0,0,0,0,0,0,126,-4,0,-8,126,90", ring: 300ms}
  scanner: {basic: "SOUND &12,-12,96,10", repeat: [500ms, 1s], targets: bbc}
  fall:
    basic: SOUND &11,-15,232,2
    delay: 200ms
    sweep: {from: 232, to: 72, step: 2, wait: [20ms, 60ms]}
    targets: bbc
