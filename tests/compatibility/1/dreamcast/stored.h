/* Written by Keyon for the Dreamcast. Both C drivers have the same IDs. */
#ifndef KEYON_PROJECT_STORED_H
#define KEYON_PROJECT_STORED_H

#include <keyon/keyon.h>

/* The main RAM that loaded banks keep: keyon_config.tables. */
#define STORED_TABLE_WORDS 1264

/* The sound RAM that is left to the game. */
#define STORED_RESERVED_ADDRESS 0x173C0
#define STORED_RESERVED_BYTES 0

/* Sounds. No sound is 0. */
#define SND_BEEP 1
#define SND_ROAR 2
#define SND_LOW 3
#define SND_HIGH 4
#define SND_BELLS 5
#define SND_THEME 6
#define SND_CODA 7
#define SND_CALM 8 /* silent on this target */
#define SND_EXCITED 9 /* silent on this target */
#define SND_SONG 10
#define STORED_SOUND_COUNT 10

/* Banks, and their files. */
#define BANK_LEVEL 0
#define BANKFILE_LEVEL "LEVEL.KYB"
#define BANKBYTES_LEVEL 3520
#define BANK_STORED 1
#define BANKFILE_STORED "STORED.KYB"
#define BANKBYTES_STORED 11072

/* Buses. */
#define BUS_MASTER KEYON_BUS(0)
#define BUS_MUSIC KEYON_BUS(1)
#define BUS_AMBIENCE KEYON_BUS(2)
#define BUS_SFX KEYON_BUS(3)
#define BUS_SPEECH KEYON_BUS(4)

/* For keyon_select_ambience(). */
#define AMBIENCE_LOW 1
#define AMBIENCE_HIGH 2
#define STORED_AMBIENCE_COUNT 2

/* For keyon_tag_ambience(). */
#define TAG_HOLIDAY 1

/* The songs' tracks and markers; see keyon/song.h. */
#define TRACK_SONG_WHISTLE 0
#define TRACK_SONG_SQUEEZEBOX 1
#define TRACK_SONG_BASS 2
#define TRACK_SONG_DRUMS 3
#define MARKER_SONG_VERSE 0
#define MARKER_SONG_CHORUS 1

/* For keyon_stream_config. */
#define STORED_STREAM_WORDS 33792

#endif
