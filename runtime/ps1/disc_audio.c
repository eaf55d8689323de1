// XA and CD audio. The drive decodes them; this steers it, and sets the SPU's CD volume.
#include "engine/late_fade.h"
#include "ps1/disc_player.h"
#include "ps1/ps1.h"

enum {
    // The CD volume cannot sweep, so the sound is let in and out in steps, one a tick.
    GATE_OPEN = 4,
    // A drive's position runs this far ahead of what its decoder has been given.
    HEAD_START_SECTORS = 3,
    OP_SWITCH = 0,
};

#define PLAYER_OF(member, pointer)                                                                 \
    ((disc_player *)((char *)(pointer)-offsetof(disc_player, member)))

static const keyon_drive *drive_of(const disc_player *disc)
{
    return disc->client->drive.calls;
}

static bool is_xa(const keyon_disc_track *track)
{
    return track->stride > 1;
}

static bool is_wanted(const disc_player *disc)
{
    return disc->instance && disc->instance->record.state == KEYON_PLAYING;
}

static void set_gate(disc_player *disc, uint32_t gate)
{
    disc->gate = gate;
    for (uint32_t side = 0; side < 2; side++) {
        if (disc->phase != DISC_CLOSING && disc->phase != DISC_RESTING)
            disc->heard_volumes[side] = disc->volumes[side];
        keyon_spu_write_checked(keyon_ps1_of_client(disc->client), KEYON_SPU_CD_LEFT + 2 * side,
                                disc->heard_volumes[side] * gate / GATE_OPEN);
    }
}

// ---- The drive ----

static void rest(disc_player *disc)
{
    drive_of(disc)->pause(drive_of(disc)->context);
    disc->phase = DISC_RESTING;
}

// Begins to stop the drive. The sound keeps its position, in case it is resumed.
static void let_go(disc_player *disc)
{
    if (disc->phase == DISC_SEEKING || disc->phase == DISC_PLAYING)
        disc->phase = DISC_CLOSING;
}

static void wind_down(disc_player *disc)
{
    const keyon_drive *drive = drive_of(disc);
    uint32_t unused;
    if (disc->phase == DISC_CLOSING) {
        set_gate(disc, disc->gate ? disc->gate - 1 : 0);
        if (!disc->gate)
            rest(disc);
    }
    if (disc->phase == DISC_RESTING && drive->poll(drive->context, &unused) != KEYON_DRIVE_BUSY) {
        disc->phase = DISC_IDLE;
        disc->user.is_using = false;
    }
}

static void set_position(disc_player *disc, uint32_t position)
{
    keyon_progress *progress = &disc->instance->record.progress;
    progress->played += position - progress->position;
    progress->position = position;
}

static void start_drive(disc_player *disc)
{
    const keyon_drive *drive = drive_of(disc);
    const keyon_disc_track *track = &disc->track;
    uint32_t own_sector = disc->instance->record.progress.position / track->sector_frames;
    if (is_xa(track))
        drive->filter(drive->context, track->xa_file, track->xa_channel);
    uint32_t sector = disc->first_sector + own_sector * track->stride;
    if (!drive->play(drive->context, is_xa(track) ? KEYON_DISC_XA : KEYON_DISC_CDDA, sector))
        return;
    set_gate(disc, disc->starts_cleanly ? GATE_OPEN : 0);
    disc->audible_from = sector + track->xa_channel + HEAD_START_SECTORS;
    disc->phase = DISC_SEEKING;
    disc->user.is_using = true;
}

static void end_pass(disc_player *disc, keyon_engine *engine)
{
    keyon_instance *instance = disc->instance;
    set_position(disc, disc->frames);
    rest(disc);
    disc->passes_done++;
    uint32_t passes = keyon_stored_passes(instance->passes, disc->loop_repeats);
    if (disc->loops && (!passes || disc->passes_done < passes)) {
        instance->record.progress.position = disc->loop_start;
        disc->starts_cleanly = true;
    } else {
        keyon_instance_finish(engine, instance, KEYON_ENDED);
    }
}

static void follow_drive(disc_player *disc, keyon_engine *engine)
{
    const keyon_drive *drive = drive_of(disc);
    const keyon_disc_track *track = &disc->track;
    uint32_t sector;
    if (drive->poll(drive->context, &sector) != KEYON_DRIVE_BUSY) {
        engine->mailbox.counters.underruns++;
        let_go(disc);
        return;
    }
    if (!drive->position(drive->context, &sector))
        return;
    disc->phase = DISC_PLAYING;
    disc->starts_cleanly = false;
    if (disc->gate < GATE_OPEN && !keyon_is_before(sector, disc->audible_from))
        set_gate(disc, disc->gate + 1);

    int32_t passed = (int32_t)(sector - disc->first_sector - track->xa_channel);
    if (passed >= (int32_t)(track->sectors * track->stride + HEAD_START_SECTORS)) {
        end_pass(disc, engine);
    } else if (passed > 0) {
        uint32_t position = passed * (track->sector_frames / track->stride);
        if (position > disc->instance->record.progress.position)
            set_position(disc, keyon_min(position, disc->frames - 1));
    }
}

static void hold_fade_in(disc_player *disc, keyon_engine *engine)
{
    if (disc->is_new)
        disc->fade_in_ms = keyon_fade_in_ms(engine, disc->instance);
    disc->is_new = false;
    if (disc->fade_in_ms && !keyon_is_fading_out(disc->instance))
        keyon_instance_fade(engine, disc->instance, KEYON_PRESENCE, 0, KEYON_UNITY,
                            disc->fade_in_ms);
    if (disc->phase == DISC_PLAYING)
        disc->fade_in_ms = 0;
}

static bool tick(keyon_player *player, keyon_engine *engine, uint32_t elapsed_us)
{
    (void)elapsed_us;
    disc_player *disc = PLAYER_OF(player, player);
    disc->has_yielded = false;
    if (!is_wanted(disc))
        let_go(disc);
    if (disc->phase == DISC_SEEKING || disc->phase == DISC_PLAYING)
        follow_drive(disc, engine);
    if (disc->phase != DISC_IDLE)
        wind_down(disc);
    if (disc->instance)
        hold_fade_in(disc, engine);
    disc->user.is_claiming = is_wanted(disc);
    if (disc->phase == DISC_IDLE && is_wanted(disc) &&
        keyon_drive_acquire(disc->client, KEYON_DRIVE_FOR_DISC_AUDIO))
        start_drive(disc);
    return disc->user.is_claiming || disc->user.is_using;
}

// A game may ask again and again with no tick between, and then each call has to take a step.
static void yield(keyon_drive_user *user, keyon_client *client)
{
    (void)client;
    disc_player *disc = PLAYER_OF(user, user);
    let_go(disc);
    if (disc->has_yielded || disc->phase == DISC_RESTING)
        wind_down(disc);
    disc->has_yielded = true;
}

static uint32_t spare_ms(keyon_drive_user *user, keyon_client *client)
{
    (void)client;
    return is_wanted(PLAYER_OF(user, user)) ? 0 : KEYON_UNLIMITED_MS;
}

static void close_player(keyon_extension *extension, keyon_client *client)
{
    disc_player *disc = PLAYER_OF(extension, extension);
    set_gate(disc, 0);
    if (disc->phase != DISC_IDLE)
        rest(disc);
    client->drive.users[KEYON_DRIVE_FOR_DISC_AUDIO] = NULL;
}

// ---- Sounds ----

// A variant of a sound, found on the disc.
typedef struct found_track {
    const keyon_disc_track *track;
    const keyon_sample *sample;
    uint32_t first_sector;
} found_track;

// The bank's loader does not know this data, so it is checked here.
static bool find_track(const disc_player *disc, const keyon_bank *bank, const keyon_sound *sound,
                       uint32_t variant, found_track *found)
{
    const keyon_drive *drive = drive_of(disc);
    if (!drive || !drive->play || variant >= sound->sample_count ||
        variant >= sound->data.count / KEYON_WORDS_OF(keyon_disc_track))
        return false;
    const keyon_disc_track *track =
        KEYON_SPAN_ITEMS(const keyon_disc_track, bank, sound->data) + variant;
    const char *name = (const char *)track->name;
    if (name[KEYON_DISC_NAME_BYTES - 1] || !track->stride || !track->sector_frames ||
        !drive->find(drive->context, name, &found->first_sector))
        return false;
    found->track = track;
    found->sample = keyon_bank_sample(bank, sound->first_sample + variant);
    found->first_sector += track->run_start;
    return true;
}

static void copy_found_track(disc_player *disc, const found_track *found)
{
    keyon_copy_words((uint32_t *)&disc->track, (const uint32_t *)found->track,
                     KEYON_WORDS_OF(disc->track));
    disc->first_sector = found->first_sector;
    disc->frames = found->sample->frames;
    disc->track_gain = found->sample->gain;
    disc->loops = found->sample->loop_end != 0;
    disc->loop_start = found->sample->loop_start;
    disc->loop_repeats = found->sample->loop_repeats;
    disc->instance->record.sample_rate = found->sample->rate;
}

// There is one drive, so a sound takes it from the last as it would a voice.
static bool start(keyon_player *player, keyon_engine *engine, keyon_instance *instance)
{
    disc_player *disc = PLAYER_OF(player, player);
    keyon_sound *sound = (keyon_sound *)instance->sound;
    keyon_instance *last = disc->instance;
    bool is_kept = last && !keyon_is_leaving(last);
    if (is_kept && (last->priority > instance->priority || last->priority == KEYON_PROTECTED ||
                    (instance->flags & KEYON_SPARE_VOICES)))
        return false;
    found_track found;
    uint32_t variant = keyon_choose_variant(engine, sound);
    if (!find_track(disc, instance->bank, sound, variant, &found))
        return false;
    if (last)
        keyon_instance_finish(engine, last, is_kept ? KEYON_STOLEN : KEYON_ENDED);
    sound->last_variant = variant + 1;
    disc->instance = instance;
    copy_found_track(disc, &found);
    instance->own_gain = found.sample->gain;
    disc->passes_done = 0;
    disc->starts_cleanly = disc->is_new = true;
    return true;
}

static void finished(keyon_player *player, keyon_engine *engine, keyon_instance *instance)
{
    (void)engine, (void)instance;
    PLAYER_OF(player, player)->instance = NULL;
    let_go(PLAYER_OF(player, player));
}

static void update(keyon_player *player, keyon_engine *engine, keyon_instance *instance)
{
    disc_player *disc = PLAYER_OF(player, player);
    const int32_t *properties = instance->record.properties;
    keyon_voice balance = {.level = keyon_min(instance->level, KEYON_UNITY),
                           .pan = properties[KEYON_PAN]};
    keyon_spu_levels levels = keyon_spu_levels_of(&balance);
    disc->volumes[0] = 2 * levels.left;
    disc->volumes[1] = 2 * levels.right;
    if (disc->phase != DISC_IDLE)
        set_gate(disc, disc->gate);
    keyon_spu_change_control(keyon_ps1_of_engine(engine), KEYON_SPU_CONTROL_CD_REVERB,
                             KEYON_SPU_CONTROL_CD |
                                 (properties[KEYON_SEND] ? KEYON_SPU_CONTROL_CD_REVERB : 0));
}

static uint32_t rescale(uint32_t value, uint32_t from, uint32_t to)
{
    return from ? value / from * to + value % from * to / from : to;
}

static void switch_track(keyon_player *player, keyon_engine *engine, keyon_instance *instance,
                         const keyon_command *command)
{
    enum { RATE_SHIFT = 4 }; // keeps the product of two rates within 32 bits
    disc_player *disc = PLAYER_OF(player, player);
    const keyon_bank *bank;
    keyon_sound *sound = (keyon_sound *)keyon_find_sound(disc->client, command->values[0], &bank);
    if (!instance || !sound || sound->id == instance->record.sound)
        return;
    found_track found;
    uint32_t variant = keyon_choose_variant(engine, sound);
    if (!find_track(disc, bank, sound, variant, &found))
        return;
    sound->last_variant = variant + 1;
    instance->own_gain = keyon_min(
        rescale(instance->own_gain, disc->track_gain, found.sample->gain), KEYON_MOST_GAIN);
    instance->gain =
        keyon_min(rescale(instance->gain, disc->track_gain, found.sample->gain), KEYON_MOST_GAIN);
    uint32_t *position = &instance->record.progress.position;
    *position = rescale(*position, instance->record.sample_rate >> RATE_SHIFT,
                        found.sample->rate >> RATE_SHIFT);
    *position = keyon_min(*position, found.sample->frames - 1);
    keyon_instance_move_to_bus(engine, instance, sound->bus);
    instance->sound = sound;
    instance->bank = bank;
    instance->record.sound = sound->id;
    keyon_instance_touch(engine, instance);

    if (found.first_sector != disc->first_sector)
        let_go(disc);
    else if (is_xa(found.track) && disc->user.is_using)
        drive_of(disc)->filter(drive_of(disc)->context, found.track->xa_file,
                               found.track->xa_channel);
    copy_found_track(disc, &found);
}

// ---- The game's calls ----

keyon_result keyon_enable_disc_audio(keyon *audio, keyon_disc_player *player)
{
    keyon_client *client = keyon_client_of(audio);
    if (client->drive.users[KEYON_DRIVE_FOR_DISC_AUDIO] || !player)
        return KEYON_ERROR_ARGUMENT;
    disc_player *disc = (disc_player *)player;
    keyon_zero(disc, sizeof *disc);
    if (KEYON_LINK(client)->target != KEYON_TARGET_PS1)
        return KEYON_ERROR_TARGET;
    disc->client = client;
    disc->player.start = start;
    disc->player.update = update;
    disc->player.finished = finished;
    disc->player.command = switch_track;
    disc->player.tick = tick;
    disc->player.users = 1; // the drive winds down after the sound has ended
    disc->user.yield = yield;
    disc->user.spare_ms = spare_ms;
    disc->extension.close = close_player;

    uint32_t lock = keyon_lock(client);
    keyon_ps1_of_client(client)->engine.players[KEYON_KIND_DISC] = &disc->player;
    client->drive.users[KEYON_DRIVE_FOR_DISC_AUDIO] = &disc->user;
    keyon_add_extension(client, &disc->extension);
    keyon_unlock(client, lock);
    return KEYON_OK;
}

keyon_result keyon_switch_track(keyon *audio, keyon_handle track, uint32_t sound)
{
    keyon_client *client = keyon_client_of(audio);
    const keyon_bank *bank;
    const keyon_sound *found = keyon_find_sound(client, sound, &bank);
    if (!found)
        return KEYON_ERROR_NO_BANK;
    if (found->kind != KEYON_KIND_DISC || keyon_is_bus(track))
        return KEYON_ERROR_ARGUMENT;
    return keyon_send_short(client, KEYON_OP_WITH(KEYON_OP_PLAYER + KEYON_KIND_DISC, OP_SWITCH),
                            track, (int32_t)sound, 0);
}

static uint32_t count_bits(uint32_t bits)
{
    uint32_t count = 0;
    for (; bits; bits &= bits - 1)
        count++;
    return count;
}

bool keyon_get_xa_block(const keyon_disc_player *player, uint32_t sector, uint32_t *block)
{
    const disc_player *disc = (const disc_player *)player;
    uint32_t offset = sector - disc->first_sector, slots = disc->track.data_slots;
    uint32_t bit = 1u << offset % KEYON_XA_ROUND;
    *block = offset / KEYON_XA_ROUND * count_bits(slots) + count_bits(slots & (bit - 1));
    return (int32_t)offset >= 0 && (slots & bit) && *block < disc->track.data_sectors;
}
