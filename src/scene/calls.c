// The words in which player/call_table.h describes its keys. Each sets fields of a scene_key.
#include "scene/calls.h"

#include "chips/tia.h"
#include "common/bank_format.h"
#include "preview/bbc_machine.h"
#include "preview/vcs_machine.h"

#include <keyon/song.h>
#include <keyon/stream.h>

// clang-format off

// ---- What a key takes ----

#define NUMBER(of, from, to, times) \
    .unit = SCENE_UNIT_##of, .least = (from), .most = (to), .scale = (times)
#define WHOLE(from, to)   NUMBER(WHOLE, from, to, 1)
#define SECONDS(from, to) NUMBER(SECONDS, from, to, 1000)
#define TIME              SECONDS(0, SCENE_LONGEST_SECONDS)
#define FADE_TIME         SECONDS(0, KEYON_MOST_FADE_MS / 1000.0)
#define VOLUME            NUMBER(DECIBELS, -120, 0, KEYON_UNITY)
#define SEND              NUMBER(DECIBELS, -96, 0, KEYON_UNITY), OR({"true", KEYON_UNITY}, {"false", 0})
#define PAN               NUMBER(PAN, -1, 1, KEYON_RIGHT)
#define CENTS             NUMBER(CENTS, -4800, 4800, 1)
#define SPEED             NUMBER(RATIO, 0, 4, KEYON_UNITY)
#define COUNTS            NUMBER(BBC_COUNTS, 0, UINT8_MAX, 1)
#define BBC_VOLUME        WHOLE(0, BBC_LOUDEST), .offset = 1, VALUE(BBC_VALUE_VOLUME)
#define PORT              WHOLE(0, KEYON_PORT_COUNT - 1), .offset = KEYON_PORT(0)
#define STREAM_PORT       WHOLE(0, KEYON_STREAM_PORT_COUNT - 1), .offset = KEYON_STREAM_PORT(0)
#define PLACE             .unit = SCENE_UNIT_PLACE

#define OR(...)           .words = (const scene_word[]){__VA_ARGS__, {0}}
#define ONE_OF(...)       .unit = SCENE_UNIT_WORD, OR(__VA_ARGS__)
#define ONLY(word)        ONE_OF({word, 0})
#define ONLY_TRUE         ONLY("true"), .advice = "to stop less than everything, use 'stop'"
#define ONLY_ALL          ONLY("all"), .advice = "the BBC Micro pauses everything at once"
#define BBC_BUS           ONE_OF({"music", BBC_BUS_MUSIC}, {"sfx", BBC_BUS_SFX}), VALUE(BBC_VALUE_A)
#define FLAG(yes, no)     .unit = SCENE_UNIT_FLAG, OR({"true", yes}, {"false", no}), OPTION(flags)

#define NAME(of, first)   .unit = SCENE_UNIT_NAME, .list = (of), .offset = (first)
#define BUS               NAME(SCENE_BUSES, KEYON_BUS(0)), FIELD(handle)
#define TRACK             .unit = SCENE_UNIT_TRACK
#define SOUND_ID          .unit = SCENE_UNIT_SOUND, .offset = 1
#define NEW_SOUND         .unit = SCENE_UNIT_NEW_SOUND, FIELD(sound)
#define LABEL             .unit = SCENE_UNIT_LABEL
#define HANDLE(of)        .unit = SCENE_UNIT_HANDLE, .handles = (of), FIELD(handle)
#define ANY_HANDLE        HANDLE(SCENE_PLAYS | SCENE_PORTS | SCENE_ANY_BUS)
#define PLAYING_SONG      HANDLE(SCENE_PLAYS), A_SONG
#define PLAYING_STREAM    HANDLE(SCENE_PLAYS | SCENE_PORTS), A_STREAM

#define KIND(of, name, cure) .kinds = 1u << KEYON_KIND_##of, .kind_name = (name), .advice = (cure)
#define A_SONG            KIND(SONG, "a song", "name a .mid or .mod sound")
#define A_STREAM          KIND(STREAM, "a stream", "give it 'mode: stream'")
#define A_DISC_TRACK      KIND(DISC, "a disc track", "give it 'mode: xa' or 'mode: cdda'")

// ---- Whether it must be given ----

#define REQUIRED          .presence = SCENE_REQUIRED
#define DEFAULT(text)     .default_text = (text)
#define EXCLUSIVE         .is_exclusive = true

// ---- Where its value goes ----

#define FIELD(member)     .field = offsetof(scene_event, member)
#define VALUE(index)      FIELD(values[index])
#define OPTION(member)    FIELD(options.member)
#define SELECTS(member, value) .selector_field = offsetof(scene_event, member), .selector = (value)
#define PROPERTY(which)   SELECTS(values[0], which), VALUE(1), .presence = SCENE_CHANGE
#define ENTRY(which)      SELECTS(values[BBC_VALUE_ENTRY], which)

// ---- Keys that several calls share ----

#define FADING_PROPERTIES \
    {"volume", VOLUME, PROPERTY(KEYON_VOLUME)}, {"pan", PAN, PROPERTY(KEYON_PAN)}, \
    {"pitch", CENTS, PROPERTY(KEYON_PITCH)}, {"speed", SPEED, PROPERTY(KEYON_SPEED)}, \
    {"left-pan", PAN, PROPERTY(KEYON_LEFT_PAN)}, {"right-pan", PAN, PROPERTY(KEYON_RIGHT_PAN)}

#define VCS_VOLUME        WHOLE(0, TIA_MOST_AUDV)
#define VCS_PITCH         WHOLE(-TIA_MOST_AUDF, TIA_MOST_AUDF)
#define VCS_MUSIC         ONLY("music"), .advice = "the 2600 fades only its music player"
#define VCS_FADE_TIME     {"over", SECONDS(0, 60), VALUE(VCS_FADE_MS)}
#define VCS_FLAGS(kind) \
    ONE_OF({"all", VCS_##kind##_MUSIC | VCS_##kind##_SFX}, {"music", VCS_##kind##_MUSIC}, \
           {"sfx", VCS_##kind##_SFX}), VALUE(0)

#define LOOPS(fewest, mode, mode_member, count_member, given) \
    WHOLE(fewest, KEYON_MOST_PASSES), SELECTS(mode_member, mode), FIELD(count_member), EXCLUSIVE, \
    .presence = (given)
#define LOOP_KEYS(...) \
    {"add-loops", LOOPS(0, KEYON_LOOPS_ADD, __VA_ARGS__)}, \
    {"scale-loops", LOOPS(1, KEYON_LOOPS_SCALE, __VA_ARGS__)}, \
    {"loop-count", LOOPS(1, KEYON_LOOPS_REPLACE, __VA_ARGS__), OR({"endless", 0})}

const scene_call SCENE_CALLS[] = {
#define CALL_6502(op, features, help, ...) \
    {SCENE_##op, features, help, (const scene_key[]){__VA_ARGS__, {0}}},
#define CALL(op, features, expression, ...) CALL_6502(op, features, __VA_ARGS__)
#include "player/call_table.h"
    {0},
};
