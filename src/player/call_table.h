// Every call that a scene can make. Scene files, the scene player and the studio's controls all
// come from these rows, and a test holds docs/scenes.md to them. Whoever includes this file first
// defines the two kinds of row:
//
//     CALL(op, features, expression, help, keys...)     a call of the C runtime
//     CALL_6502(op, features, help, keys...)            one of a 6502 driver
//
// `op` becomes SCENE_op, and `features` are those that a machine needs for it. player.c evaluates
// `expression`. The first key is the verb; scene/calls.c defines the words that describe a key.
// Rows may share a verb: see scene_call in scene/calls.h.

// clang-format off

// ---- Playing ----

CALL(PLAY, SCENE_C_RUNTIME, play(player, event),
     "`keyon_play`. `over` fades it in",
     {"play", NEW_SOUND}, {"as", LABEL},
     {"volume", VOLUME, OPTION(volume)}, {"pan", PAN, OPTION(pan)},
     {"pitch", CENTS, OPTION(pitch)}, {"speed", SPEED, OPTION(speed)},
     {"priority", WHOLE(0, KEYON_PROTECTED - 1), OR({"protected", KEYON_PROTECTED}),
      OPTION(priority)},
     {"over", FADE_TIME, OPTION(fade_in_ms)},
     {"equal-power", FLAG(KEYON_EQUAL_POWER, 0)}, {"steal", FLAG(0, KEYON_SPARE_VOICES)},
     {"paused", FLAG(KEYON_START_PAUSED, 0)},
     {"port", PORT, OPTION(port), EXCLUSIVE}, {"stream-port", STREAM_PORT, OPTION(port), EXCLUSIVE},
     LOOP_KEYS(options.loop_mode, options.loop_count, SCENE_OPTIONAL))
CALL(STOP, SCENE_C_RUNTIME, keyon_stop(audio, handle, value[0]),
     "`keyon_stop`",
     {"stop", ANY_HANDLE}, {"over", FADE_TIME, VALUE(0)})
CALL(STOP_ALL, SCENE_C_RUNTIME, keyon_stop(audio, KEYON_BUS_MASTER, value[0]),
     "`keyon_stop` on the master bus",
     {"stop-all", ONLY_TRUE}, {"over", FADE_TIME, VALUE(0)})
CALL(PAUSE, SCENE_C_RUNTIME, keyon_pause(audio, handle),
     "`keyon_pause`",
     {"pause", ANY_HANDLE})
CALL(RESUME, SCENE_C_RUNTIME, keyon_resume(audio, handle),
     "`keyon_resume`",
     {"resume", ANY_HANDLE})
CALL(RESET_PORT, SCENE_C_RUNTIME, keyon_reset_port(audio, handle),
     "`keyon_reset_port`",
     {"reset", HANDLE(SCENE_PORTS)})
CALL(FADE, SCENE_C_RUNTIME, keyon_fade(audio, handle, value[0], value[1], value[2]),
     "`keyon_fade`, for each property given. A bus has only a `volume`",
     {"fade", ANY_HANDLE}, FADING_PROPERTIES, {"over", FADE_TIME, VALUE(2)})
CALL(SET_LOOPS, SCENE_C_RUNTIME, keyon_set_loops(audio, handle, value[0], value[1]),
     "`keyon_set_loops`",
     {"set", ANY_HANDLE}, LOOP_KEYS(values[0], values[1], SCENE_CHANGE))
CALL(SET, SCENE_C_RUNTIME, keyon_set(audio, handle, value[0], value[1]),
     "`keyon_set`, for each property given",
     {"set", ANY_HANDLE}, FADING_PROPERTIES, {"reverb", SEND, PROPERTY(KEYON_SEND)},
     {"direct", SEND, PROPERTY(KEYON_DIRECT), .features = SCENE_ROUTING},
     {"send-bus", WHOLE(0, 15), PROPERTY(KEYON_SEND_BUS), .features = SCENE_ROUTING})
CALL(SEED, SCENE_C_RUNTIME, keyon_seed(audio, value[0]),
     "`keyon_seed`",
     {"seed", WHOLE(0, INT32_MAX), VALUE(0)})

// ---- Banks, ambience and the player's settings ----

CALL(LOAD, SCENE_C_RUNTIME, load_bank(player, value[0]),
     "`keyon_load_bank`",
     {"load", NAME(SCENE_BANKS, 0), VALUE(0)})
CALL(UNLOAD, SCENE_C_RUNTIME, keyon_unload_bank(audio, value[0]),
     "`keyon_unload_bank`",
     {"unload", NAME(SCENE_BANKS, 0), VALUE(0)})
CALL(SELECT_AMBIENCE, SCENE_C_RUNTIME, keyon_select_ambience(audio, value[0], value[1]),
     "`keyon_select_ambience`",
     {"ambience", NAME(SCENE_AMBIENCES, 1), OR({"off", KEYON_AMBIENCE_OFF}), VALUE(0)},
     {"over", FADE_TIME, VALUE(1)})
CALL(STEP_AMBIENCE, SCENE_C_RUNTIME, keyon_step_ambience(audio, value[0], value[1]),
     "`keyon_step_ambience`",
     {"ambience", ONE_OF({"next", 1}, {"previous", -1}), VALUE(0)}, {"over", FADE_TIME, VALUE(1)})
CALL(TOGGLE_AMBIENCE, SCENE_C_RUNTIME, keyon_toggle_ambience(audio, value[0]),
     "`keyon_toggle_ambience`",
     {"ambience", ONLY("toggle")}, {"over", FADE_TIME, VALUE(0)})
CALL(TAG_AMBIENCE, SCENE_C_RUNTIME, keyon_tag_ambience(audio, value[0], value[1]),
     "`keyon_tag_ambience`",
     {"tag", NAME(SCENE_TAGS, 1), OR({"none", KEYON_NO_TAG}), VALUE(0)},
     {"over", FADE_TIME, VALUE(1)})
CALL(BUS_VOLUME, SCENE_C_RUNTIME, keyon_set_bus_volume(audio, handle, value[0]),
     "`keyon_set_bus_volume`",
     {"bus-volume", BUS}, {"volume", VOLUME, VALUE(0), REQUIRED})
CALL(MUTE, SCENE_C_RUNTIME, keyon_set_bus_muted(audio, handle, true),
     "`keyon_set_bus_muted`",
     {"mute", BUS})
CALL(UNMUTE, SCENE_C_RUNTIME, keyon_set_bus_muted(audio, handle, false),
     "`keyon_set_bus_muted`",
     {"unmute", BUS})
CALL(SAVE_SETTINGS, SCENE_C_RUNTIME, keyon_save_settings(audio, player->settings),
     "`keyon_save_settings`, to memory",
     {"settings", ONLY("save")})
CALL(LOAD_SETTINGS, SCENE_C_RUNTIME,
     keyon_load_settings(audio, player->settings, sizeof player->settings),
     "`keyon_load_settings`, from there",
     {"settings", ONLY("load")})

// ---- Songs ----

CALL(SONG_TEMPO, SCENE_C_RUNTIME, keyon_fade_song_tempo(audio, handle, value[0], value[1]),
     "`keyon_fade_song_tempo`",
     {"tempo", PLAYING_SONG}, {"speed", SPEED, VALUE(0), REQUIRED}, {"over", TIME, VALUE(1)})
CALL(FADE_TRACK, SCENE_C_RUNTIME,
     keyon_fade_song_track(audio, handle, value[0], value[1], value[2]),
     "`keyon_fade_song_track`",
     {"fade-track", PLAYING_SONG}, {"track", TRACK, VALUE(0), REQUIRED},
     {"volume", VOLUME, VALUE(1), REQUIRED}, {"over", TIME, VALUE(2)})
CALL(SWITCH_SONG, SCENE_C_RUNTIME,
     remember(player, event, keyon_switch_song(audio, handle, event->sound + 1, value[0], value[1],
                                               &event->options)),
     "`keyon_switch_song`",
     {"switch", PLAYING_SONG}, {"to", NEW_SOUND, A_SONG, REQUIRED}, {"as", LABEL},
     {"on", ONE_OF({"beat", KEYON_ON_BEAT}, {"bar", KEYON_ON_BAR}, {"marker", KEYON_ON_MARKER},
                   {"end", KEYON_ON_END}), VALUE(0), DEFAULT("bar")},
     {"fade-out", TIME, VALUE(1)}, {"fade-in", TIME, OPTION(fade_in_ms)},
     {"volume", VOLUME, OPTION(volume)})

// ---- Streams and the drive ----

CALL(SEEK, SCENE_C_RUNTIME, (value[1] ? keyon_seek : keyon_seek_ms)(audio, handle, value[0]),
     "`keyon_seek` or `keyon_seek_ms`",
     {"seek", PLAYING_STREAM}, {"to", PLACE, VALUE(0), REQUIRED})
CALL(QUEUE, SCENE_C_RUNTIME, keyon_queue_stream(audio, handle, value[0]),
     "`keyon_queue_stream`",
     {"queue", SOUND_ID, A_STREAM, VALUE(0)}, {"after", PLAYING_STREAM, REQUIRED})
CALL(FEED, SCENE_C_RUNTIME, scene_open_tone(player, event),
     "`keyon_open_stream`, and feeds it a triangle wave of up to a quarter of the `rate`",
     {"feed", NUMBER(PITCH, 1, 12000, SCENE_ONE_HERTZ), VALUE(SCENE_FEED_PITCH)},
     {"length", SECONDS(0.001, SCENE_LONGEST_SECONDS), VALUE(SCENE_FEED_MS), REQUIRED},
     {"format", ONE_OF({"pcm16", KEYON_PCM16}, {"pcm8", KEYON_PCM8}), VALUE(SCENE_FEED_FORMAT),
      DEFAULT("pcm16")},
     {"rate", NUMBER(HERTZ, 1000, 48000, 1), VALUE(SCENE_FEED_RATE), DEFAULT("44100")},
     {"channels", WHOLE(1, 2), VALUE(SCENE_FEED_CHANNELS), DEFAULT("1")},
     {"stream-port", STREAM_PORT, OPTION(port), DEFAULT("0")})
CALL(FINISH, SCENE_C_RUNTIME, keyon_finish_stream(audio, handle),
     "`keyon_finish_stream`: a fed stream ends once it has played what it holds",
     {"finish", HANDLE(SCENE_PORTS)})
CALL(SWITCH_TRACK, SCENE_DISC_AUDIO, keyon_switch_track(audio, handle, value[0]),
     "`keyon_switch_track`",
     {"switch-track", HANDLE(SCENE_PLAYS | SCENE_PORTS), A_DISC_TRACK},
     {"to", SOUND_ID, A_DISC_TRACK, VALUE(0), REQUIRED})
CALL(DRIVE_BUSY, SCENE_C_RUNTIME, occupy_drive(player, value[0]),
     "Takes the drive for that long, in place of any time that remains",
     {"drive-busy", TIME, VALUE(0)})
CALL(DRIVE_SPARE, SCENE_C_RUNTIME,
     occupy_drive(player, keyon_min(keyon_get_drive_ms(audio), 60 * 1000)),
     "The same for the time that `keyon_get_drive_ms` gives, up to a minute",
     {"drive-busy", ONLY("spare")})
CALL(DRIVE_FAULT, SCENE_C_RUNTIME, spoil_sectors(player, value[0], value[1]),
     "Spoils the next sectors that the driver reads",
     {"drive-fault", ONE_OF({"fail", SCENE_SECTOR_FAILS}, {"repeat", SCENE_SECTOR_REPEATS},
                            {"drop", SCENE_SECTOR_DROPS}), VALUE(0)},
     {"count", WHOLE(1, INT16_MAX), VALUE(1), DEFAULT("1")})

// ---- The 2600 and the BBC Micro ----

CALL_6502(PLAY, SCENE_VCS,
          "`keyon_play`, or stores the ID in that `channel`",
          {"play", NEW_SOUND}, {"as", LABEL},
          {"channel", WHOLE(0, TIA_CHANNELS - 1), .offset = 1, VALUE(VCS_PLAY_CHANNEL)},
          {"volume", VCS_VOLUME, .offset = 1, VALUE(VCS_PLAY_VOLUME), .features = SCENE_CONTROLS},
          {"pitch", VCS_PITCH, VALUE(VCS_PLAY_PITCH), .features = SCENE_CONTROLS})
CALL_6502(SET, SCENE_VCS | SCENE_CONTROLS,
          "Sets its track's `keyon_attenuation` or `keyon_pitch`",
          {"set", HANDLE(SCENE_PLAYS)}, {"volume", VCS_VOLUME, PROPERTY(KEYON_VOLUME)},
          {"pitch", VCS_PITCH, PROPERTY(KEYON_PITCH)})
CALL_6502(FADE, SCENE_VCS | SCENE_CONTROLS,
          "Sets `keyon_fade_to` and `keyon_fade`",
          {"fade", VCS_MUSIC, VALUE(VCS_FADE_BUS)},
          {"volume", VCS_VOLUME, VALUE(VCS_FADE_VOLUME), REQUIRED}, VCS_FADE_TIME)
CALL_6502(FADE, SCENE_VCS | SCENE_CONTROLS,
          "The same, with `KEYON_FADE_OUT`",
          {"fade-out", VCS_MUSIC, VALUE(VCS_FADE_BUS),
           SELECTS(values[VCS_FADE_VOLUME], TIA_MOST_AUDV - VCS_FADE_OUT)}, VCS_FADE_TIME)
CALL_6502(PAUSE, SCENE_VCS | SCENE_CONTROLS,
          "Sets bits of `keyon_flags`",
          {"pause", VCS_FLAGS(PAUSE)})
CALL_6502(RESUME, SCENE_VCS | SCENE_CONTROLS,
          "Clears them",
          {"resume", VCS_FLAGS(PAUSE)})
CALL_6502(MUTE, SCENE_VCS | SCENE_CONTROLS,
          "Sets bits of `keyon_flags`",
          {"mute", VCS_FLAGS(MUTE)})
CALL_6502(UNMUTE, SCENE_VCS | SCENE_CONTROLS,
          "Clears them",
          {"unmute", VCS_FLAGS(MUTE)})
CALL_6502(LOAD, SCENE_VCS | SCENE_CONTROLS,
          "The game starts to call that bank's `keyon_tick`",
          {"load", NAME(SCENE_BANKS, 0), VALUE(0)})
CALL_6502(UNLOAD, SCENE_VCS | SCENE_CONTROLS,
          "The game stops that bank's sounds, and its calls",
          {"unload", NAME(SCENE_BANKS, 0), VALUE(0)})
CALL_6502(PLAY, SCENE_BBC,
          "`keyon_play`, `keyon_play_pitch` or `keyon_play_after`, or its `_volume` form",
          {"play", NEW_SOUND, ENTRY(BBC_PLAY)}, {"as", LABEL},
          {"pitch", NUMBER(BBC_PITCH, 0, BBC_PITCHES - 1, 1), VALUE(BBC_VALUE_Y),
           ENTRY(BBC_PLAY_PITCH), EXCLUSIVE},
          {"after", COUNTS, VALUE(BBC_VALUE_Y), ENTRY(BBC_PLAY_AFTER), EXCLUSIVE,
           .advice = "give the sound a 'delay' instead"},
          {"volume", BBC_VOLUME, .features = SCENE_CONTROLS})
CALL_6502(STOP, SCENE_6502,
          "Stops it; `keyon_stop` on the BBC Micro",
          {"stop", HANDLE(SCENE_PLAYS), ENTRY(BBC_STOP)})
CALL_6502(STOP_ALL, SCENE_6502,
          "Stops everything; `keyon_stop_all` on the BBC Micro",
          {"stop-all", ONLY_TRUE, ENTRY(BBC_STOP_ALL)})
CALL_6502(BBC_CALL, SCENE_BBC,
          "`keyon_pause`",
          {"pause", ONLY_ALL, ENTRY(BBC_PAUSE)})
CALL_6502(BBC_CALL, SCENE_BBC,
          "`keyon_resume`",
          {"resume", ONLY_ALL, ENTRY(BBC_RESUME)})
CALL_6502(BBC_CALL, SCENE_BBC,
          "`keyon_set_volume`",
          {"volume", WHOLE(0, BBC_LOUDEST), VALUE(BBC_VALUE_A), ENTRY(BBC_SET_VOLUME)})
CALL_6502(BBC_CALL, SCENE_BBC,
          "`keyon_volume_up` or `keyon_volume_down`",
          {"volume", ONE_OF({"up", BBC_VOLUME_UP}, {"down", BBC_VOLUME_DOWN}),
           VALUE(BBC_VALUE_ENTRY)})
CALL_6502(BBC_CALL, SCENE_BBC | SCENE_CONTROLS,
          "`keyon_set_bus_volume`",
          {"bus-volume", BBC_BUS, ENTRY(BBC_SET_BUS_VOLUME)}, {"volume", BBC_VOLUME, REQUIRED})
CALL_6502(BBC_CALL, SCENE_BBC | SCENE_CONTROLS,
          "`keyon_fade`",
          {"fade", BBC_BUS, ENTRY(BBC_FADE)}, {"volume", BBC_VOLUME, REQUIRED},
          {"over", COUNTS, VALUE(BBC_VALUE_Y)})
CALL_6502(BBC_CALL, SCENE_BBC | SCENE_CONTROLS,
          "`keyon_fade_out`",
          {"fade-out", BBC_BUS, ENTRY(BBC_FADE_OUT)}, {"over", COUNTS, VALUE(BBC_VALUE_Y)})
CALL_6502(LOAD, SCENE_BBC,
          "Loads the file, and calls `keyon_load_bank`",
          {"load", NAME(SCENE_BANKS, 0), VALUE(BBC_VALUE_A), ENTRY(BBC_LOAD_BANK)})
CALL_6502(UNLOAD, SCENE_BBC,
          "`keyon_unload_bank`",
          {"unload", NAME(SCENE_BANKS, 0), VALUE(BBC_VALUE_A), ENTRY(BBC_UNLOAD_BANK)})
CALL_6502(BBC_CALL, SCENE_BBC,
          "Sets `keyon_counter`",
          {"counter", COUNTS, VALUE(BBC_VALUE_A), ENTRY(BBC_SET_COUNTER)})
// A polled driver keeps time in one byte.
CALL_6502(BBC_CALL, SCENE_BBC,
          "The game neither polls nor calls for that long",
          {"busy", NUMBER(SECONDS, 0, (double)UINT8_MAX / BBC_TICK_HERTZ, BBC_TICK_HERTZ),
           VALUE(BBC_VALUE_A), ENTRY(BBC_KEEP_BUSY)})

#undef CALL
#undef CALL_6502
