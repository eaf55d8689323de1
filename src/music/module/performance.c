#include "music/module/performance.h"

enum { MOST_OUTPUTS = 4 << 20 };

typedef struct recorder {
    module_player *player;
    score *song;
    GPtrArray *plays;
    GHashTable *by_number; // from a voice's `play` to its sample_play
    size_t outputs;
} recorder;

static void play_free(void *play)
{
    g_array_unref(((sample_play *)play)->outputs);
    g_free(play);
}

sample_play *plays_add(GPtrArray *plays, sample_play play)
{
    play.outputs = g_array_new(false, false, sizeof(timed_output));
    g_ptr_array_add(plays, g_memdup2(&play, sizeof play));
    return plays->pdata[plays->len - 1];
}

static bool sounds_alike(const voice_output *a, const voice_output *b)
{
    return a->hertz == b->hertz && a->left == b->left && a->right == b->right &&
           a->cutoff_hertz == b->cutoff_hertz && a->resonance == b->resonance;
}

// Returns whether the voice is one that is being followed.
static bool record_voice(recorder *self, const module_voice *voice, uint32_t tick, bool takes_new)
{
    void *number = GUINT_TO_POINTER(voice->play);
    sample_play *play = g_hash_table_lookup(self->by_number, number);
    if (!voice->is_playing || (!play && !takes_new) || (play && play->end != tick))
        return false;
    if (!play) {
        play = plays_add(self->plays, (sample_play){voice->sample, voice->number, voice->channel,
                                                    voice->cursor, .start = tick});
        g_hash_table_insert(self->by_number, number, play);
    }
    if (!voice->cursor.has_looped) { // a release may yet change the loop
        play->from.loop = voice->cursor.loop;
        play->from.end = voice->cursor.end;
    }
    if (voice->is_surround && takes_new) // it would vanish from a television's one speaker
        score_ignore(self->song, "surround (played in the centre)");
    play->end = tick + 1;
    unsigned count = play->outputs->len;
    if (!count || !sounds_alike(&play_output(play, count - 1)->heard, &voice->heard)) {
        timed_output output = {tick, voice->heard};
        g_array_append_val(play->outputs, output);
        self->outputs++;
    }
    return true;
}

// Returns whether any voice that is being followed still plays.
static bool record_tick(recorder *self, uint32_t tick, bool takes_new)
{
    module_player *player = self->player;
    bool is_any = false;
    module_player_sound(player);
    for (unsigned i = 0; i < player->song->channel_count; i++)
        is_any |= record_voice(self, &player->channels[i].voice, tick, takes_new);
    for (unsigned i = 0; i < player->background->len; i++)
        is_any |= record_voice(self, player->background->pdata[i], tick, takes_new);
    return is_any;
}

static void mark_row(const module_player *player, score *song, bool is_new_position)
{
    const module *tune = player->song;
    if (is_new_position) {
        g_autofree char *name = g_strdup_printf("position %u", player->place.order);
        score_add_marker(song, song->length, name);
    }
    unsigned in_bar = player->place.row % tune->rows_a_bar;
    if (in_bar % tune->rows_a_beat == 0)
        score_add_cue(song, song->length, in_bar ? CUE_BEAT : CUE_BAR);
    for (unsigned i = 0; i < tune->channel_count; i++) {
        if (player->channels[i].cell.command.effect == FX_AMIGA_FILTER)
            score_ignore(song, "effect E0x (the Amiga's filter)");
        if (player->channels[i].cell.command.effect == FX_INVERT_LOOP)
            score_ignore(song, "effect EFx (invert loop)");
    }
}

// False if the song has been at this row before, and then `tick` is when.
static bool visit_row(GHashTable *visits, const module_player *player, uint32_t *tick)
{
    guint64 identity = order_row_identity(player);
    void *first;
    if (g_hash_table_lookup_extended(visits, &identity, NULL, &first)) {
        *tick = GPOINTER_TO_UINT(first);
        return false;
    }
    return g_hash_table_insert(visits, g_memdup2(&identity, sizeof identity),
                               GUINT_TO_POINTER(*tick));
}

// Plays until the song stops or comes round again. It has a loop of its own if it asks to go back.
// False if it is too long.
static bool record_pass(recorder *self, bool heard_orders[MODULE_MOST_ORDERS])
{
    module_player *player = self->player;
    score *song = self->song;
    g_autoptr(GHashTable) visits = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    unsigned order = MODULE_MOST_ORDERS;
    for (bool goes_on = true; goes_on; song->length++) {
        uint32_t first = song->length;
        if (!player->tick && !visit_row(visits, player, &first)) {
            song->loop_start = first;
            song->has_loop = player->has_jumped || first > 0;
            break;
        }
        if (!player->tick)
            mark_row(player, song, player->place.order != order);
        order = player->place.order;
        heard_orders[order] = true;
        record_tick(self, song->length, true);
        score_set_tempo(song, song->length, module_player_tick_seconds(player));
        if (score_seconds(song, song->length) > SCORE_MOST_SECONDS || self->outputs > MOST_OUTPUTS)
            return false;
        goes_on = module_player_advance(player);
    }
    song->loop_end = song->length;
    return true;
}

// Notes that sound across the jump back go on as they would in the next pass.
static void record_carried_notes(recorder *self)
{
    const score *song = self->song;
    for (uint32_t tick = song->length; tick < 2 * song->length - song->loop_start; tick++)
        if (self->outputs > MOST_OUTPUTS || !record_tick(self, tick, false) ||
            !module_player_advance(self->player))
            break;
}

static bool is_heard_after(const sample_play *play, uint32_t tick)
{
    for (unsigned i = play->outputs->len; i-- > 0 && play->end > tick;) {
        const timed_output *output = play_output(play, i);
        if (is_audible(&output->heard))
            return true;
        if (output->tick <= tick)
            break;
    }
    return false;
}

// A note that is struck before the loop and held right through it has to be struck in each pass.
static void restrike_drone(const recorder *self, sample_play *play)
{
    const score *song = self->song;
    if (play->start >= song->loop_start || !play->from.loop.end ||
        !is_heard_after(play, song->loop_end))
        return;
    play_split(self->player->song, song, self->plays, play, song->loop_start)->end = song->loop_end;
}

// Many modules end by looping on an empty pattern, which is a way to stop.
static void drop_empty_loop(const recorder *self)
{
    score *song = self->song;
    for (unsigned i = 0; i < self->plays->len; i++) {
        const sample_play *play = self->plays->pdata[i];
        if (play->start >= song->loop_start && is_heard_after(play, play->start))
            return;
    }
    song->has_loop = false;
    song->loop_start = 0;
}

// The first order that no earlier subsong plays. NULL if there is none.
static module_player *start_subsong(const module *tune, const bool heard_orders[MODULE_MOST_ORDERS])
{
    for (unsigned order = 0; order < tune->order_count; order++)
        if (!heard_orders[order] && tune->orders[order] < MODULE_MOST_PATTERNS)
            return module_player_new(tune, order);
    return NULL;
}

static GPtrArray *perform_next(const module *tune, const import_request *request, score *song,
                               bool heard_orders[MODULE_MOST_ORDERS], unsigned passed)
{
    g_autoptr(module_player) player = start_subsong(tune, heard_orders);
    g_autoptr(GPtrArray) plays = g_ptr_array_new_with_free_func(play_free);
    g_autoptr(GHashTable) by_number = g_hash_table_new(NULL, NULL);
    recorder self = {player, song, plays, by_number, .outputs = 0};
    position at = WHOLE_FILE(request->path);
    if (!player && passed)
        report_error(request->diag, at, "'subsong' is %u, and the module has only %u",
                     request->subsong, passed);
    else if (!player)
        report_error(request->diag, at, "the module plays nothing; check its list of positions");
    if (!player)
        return NULL;
    if (!record_pass(&self, heard_orders)) {
        report_error(request->diag, at,
                     "the module plays for over 2 hours, or has over %d changes of its notes; "
                     "check its position jumps and loops",
                     MOST_OUTPUTS);
        return NULL;
    }
    if (song->has_loop || request->wants_loop)
        record_carried_notes(&self);
    for (unsigned i = plays->len; i-- > 0;)
        restrike_drone(&self, plays->pdata[i]);
    drop_empty_loop(&self);
    return g_steal_pointer(&plays);
}

GPtrArray *module_perform(const module *tune, const import_request *request, score *song)
{
    bool heard_orders[MODULE_MOST_ORDERS] = {0};
    unsigned passed = 0;
    for (; passed + 1 < request->subsong; passed++) {
        g_autoptr(score) skipped = score_new();
        g_autoptr(GPtrArray) plays = perform_next(tune, request, skipped, heard_orders, passed);
        if (!plays)
            return NULL;
    }
    GPtrArray *plays = perform_next(tune, request, song, heard_orders, passed);
    g_autoptr(module_player) next = start_subsong(tune, heard_orders);
    if (next && !request->subsong)
        score_ignore(song, "the subsongs from position %u on ('subsong' chooses one)",
                     next->place.order);
    return plays;
}
