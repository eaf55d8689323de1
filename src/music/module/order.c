// Which row comes next, and how long each lasts.
#include "music/module/player.h"

static unsigned rows_at(const module *song, unsigned order)
{
    return song->patterns[song->orders[order]].rows;
}

// False at the end of the list, or at a mark that ends a subsong.
static bool find_pattern(const module *song, unsigned *order)
{
    while (*order < song->order_count && song->orders[*order] == ORDER_SKIP)
        ++*order;
    return *order < song->order_count && song->orders[*order] != ORDER_END;
}

bool order_start(module_player *player, unsigned order)
{
    bool is_there = find_pattern(player->song, &order);
    player->place.order = player->first_order = order;
    return is_there;
}

static void loop_pattern(module_player *player, module_channel *channel, unsigned count)
{
    if (is_format(player, FORMAT_S3M))
        channel = player->channels; // all share one loop
    if (!count) {
        channel->loop_row = player->place.row;
        return;
    }
    channel->loop_count = channel->loop_count ? channel->loop_count - 1 : count;
    if (!channel->loop_count) {
        if (has_letter_effects(player))
            channel->loop_row = player->place.row + 1;
        return;
    }
    row_requests *asked = &player->asked;
    asked->loop_row = (int)channel->loop_row;
    if (is_fasttracker(player)) {
        player->carried_row = channel->loop_row;
        asked->break_row = asked->break_row == UNSET ? UNSET : asked->loop_row;
    }
    if (is_format(player, FORMAT_IT))
        asked->jump_order = UNSET;
}

static void set_tempo(module_player *player, module_channel *channel, int value)
{
    enum { LEAST = 32, MOST = 255, SLIDE_UP = 0x10 };
    if (has_letter_effects(player))
        value = (int)recall(channel, FX_TEMPO, (unsigned)value);
    // ProTracker's timer takes a new tempo only once it has run out.
    bool is_due = player->is_first_tick != player->song->habits.is_protracker;
    if (value >= LEAST && is_due) {
        player->tempo = value;
    } else if (value < LEAST && !player->is_first_tick) {
        int step = value & SLIDE_UP ? value - SLIDE_UP : -value;
        player->tempo = CLAMP(player->tempo + step, LEAST, MOST);
    }
}

// In S3M and IT the first delay in a row counts, and in the others the last.
static void delay_row(module_player *player, int repeats)
{
    row_requests *asked = &player->asked;
    if (has_letter_effects(player) && asked->has_delay)
        return;
    asked->repeats = repeats;
    asked->has_delay = repeats || is_format(player, FORMAT_IT);
}

void order_apply(module_player *player, module_channel *channel, module_command command)
{
    row_requests *asked = &player->asked;
    if (command.effect == FX_TEMPO)
        set_tempo(player, channel, command.value);
    if (player->tick)
        return;
    switch (command.effect) {
    case FX_SPEED:
        player->speed = command.value ? command.value : player->speed;
        break;
    case FX_JUMP:
        asked->jump_order = command.value;
        asked->break_row = has_letter_effects(player) ? asked->break_row : UNSET;
        player->carried_row = 0;
        break;
    case FX_BREAK:
        asked->break_row = command.value;
        player->carried_row = 0;
        break;
    case FX_PATTERN_LOOP:
        loop_pattern(player, channel, command.value);
        break;
    case FX_ROW_DELAY:
        delay_row(player, command.value);
        break;
    case FX_TICK_DELAY:
        asked->extra_ticks += command.value;
        break;
    case FX_STOP:
        asked->stops = true;
        break;
    default:
        break;
    }
}

static bool leaves_pattern(const module_player *player)
{
    const row_requests *asked = &player->asked;
    if (asked->jump_order == UNSET && asked->break_row == UNSET)
        return false;
    return asked->loop_row == UNSET || is_fasttracker(player) ||
           (is_format(player, FORMAT_IT) && asked->jump_order != UNSET);
}

static song_place next_place(module_player *player)
{
    const row_requests *asked = &player->asked;
    song_place now = player->place;
    if (leaves_pattern(player))
        return (song_place){asked->jump_order == UNSET ? now.order + 1
                                                       : (unsigned)asked->jump_order,
                            (unsigned)MAX(asked->break_row, 0)};
    now.row = asked->loop_row == UNSET ? now.row + 1 : (unsigned)asked->loop_row;
    if (asked->loop_row != UNSET && asked->repeats && !has_letter_effects(player))
        now.row++;
    if (now.row < rows_at(player->song, now.order))
        return now;
    song_place next = {now.order + 1, player->carried_row};
    player->carried_row = 0;
    return next;
}

static bool go_to(module_player *player, song_place next)
{
    const module *song = player->song;
    if (!find_pattern(song, &next.order)) {
        player->has_jumped = song->restart > player->first_order;
        next.order = MAX(song->restart, player->first_order);
        if (!find_pattern(song, &next.order))
            return false;
    }
    if (is_format(player, FORMAT_S3M) && next.order != player->place.order)
        player->channels->loop_row = player->channels->loop_count = 0;
    player->place = (song_place){next.order, next.row < rows_at(song, next.order) ? next.row : 0};
    return true;
}

bool order_next_row(module_player *player)
{
    bool has_left = leaves_pattern(player);
    player->has_jumped = has_left && player->asked.jump_order != UNSET;
    if (player->asked.stops || !go_to(player, next_place(player)))
        return false;
    // After a delayed row, ProTracker misses the row that it breaks to.
    if (!has_left || !player->asked.repeats || !is_format(player, FORMAT_MOD))
        return true;
    player->asked = (row_requests){UNSET, UNSET, UNSET, .repeats = 0};
    return go_to(player, next_place(player));
}

guint64 order_row_identity(const module_player *player)
{
    enum { PRIME = 1000003 };
    guint64 loops = 0;
    for (unsigned i = 0; i < player->song->channel_count; i++)
        loops = loops * PRIME + player->channels[i].loop_count;
    return (loops * MODULE_MOST_ORDERS + player->place.order) * MODULE_MOST_ROWS +
           player->place.row;
}
