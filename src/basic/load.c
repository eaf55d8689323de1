// Programs in files: text, the tokens that SAVE writes, and DFS disc images that hold those.
#include "base/files.h"
#include "basic/program.h"

#include <string.h>

// A saved line is a carriage return, its number with the high byte first, and its whole length.
enum { LINE_HEADER_BYTES = 4, LAST_LINE_MARK = 0x80 };
// A line number after GOTO is this and three bytes. PTR, PAGE, TIME, LOMEM and HIMEM have a second
// token, for when they are assigned to.
enum { LINE_NUMBER_TOKEN = 0x8D, ASSIGNED_TOKEN_OFFSET = 0x40 };
enum { SECTOR_BYTES = 256, TRACK_BYTES = 10 * SECTOR_BYTES, ENTRY_BYTES = 8, NAME_BYTES = 7 };

typedef struct file_bytes {
    const uint8_t *data;
    size_t size;
} file_bytes;

static bool is_tokenised(file_bytes file)
{
    size_t at = 0;
    while (at + 1 < file.size && file.data[at] == BASIC_LINE_END) {
        if (file.data[at + 1] & LAST_LINE_MARK)
            return at > 0;
        if (at + LINE_HEADER_BYTES > file.size || file.data[at + 3] < LINE_HEADER_BYTES)
            return false;
        at += file.data[at + 3];
    }
    return false;
}

static void append_line_number(basic_program *program, const uint8_t *packed)
{
    unsigned low = packed[1] ^ (packed[0] << 2 & 0xC0), high = packed[2] ^ (packed[0] << 4 & 0xC0);
    g_autofree char *digits = g_strdup_printf("%u", high << 8 | low);
    for (const char *digit = digits; *digit; digit++)
        basic_append(program, (uint8_t)*digit, 0);
}

static void append_saved_line(basic_program *program, const uint8_t *next, const uint8_t *end)
{
    bool is_quoted = false, is_data = false;
    for (; next < end; next++) {
        uint8_t byte = *next == BASIC_LINE_END || *next == '\0' ? ' ' : *next;
        is_quoted ^= byte == '"';
        bool is_code = !is_quoted && !is_data;
        is_data |= is_code && byte == TOKEN_DATA;
        if (is_code && byte == LINE_NUMBER_TOKEN && end - next > 3) {
            append_line_number(program, next + 1);
            next += 3;
            continue;
        }
        int plain = byte - ASSIGNED_TOKEN_OFFSET;
        bool is_assigned = is_code && plain >= TOKEN_PTR && plain <= TOKEN_HIMEM;
        basic_append(program, is_assigned ? (uint8_t)plain : byte, 0);
    }
    basic_append(program, BASIC_LINE_END, 0);
}

static basic_program *read_tokenised(file_bytes file, const char *path)
{
    basic_program *program = basic_program_new();
    program->source.at = WHOLE_FILE(path);
    for (const uint8_t *line = file.data; !(line[1] & LAST_LINE_MARK); line += line[3]) {
        basic_start_line(program, line[1] << 8 | line[2]);
        append_saved_line(program, line + LINE_HEADER_BYTES, line + line[3]);
    }
    basic_append_end(program);
    program->command_start = program->code->len;
    return program;
}

// *SPOOL ends a line with a line feed and then a carriage return.
static void unify_line_ends(char *text)
{
    char *out = text;
    for (const char *next = text; *next; next++) {
        bool is_end = *next == '\r' || *next == '\n';
        next += is_end && next[1] == ('\r' ^ '\n' ^ *next);
        *out++ = is_end ? '\n' : *next;
    }
    *out = '\0';
}

// NULL if it is not text.
static char *text_of(file_bytes file)
{
    const char *bytes = (const char *)file.data;
    while (file.size && !bytes[file.size - 1])
        file.size--;
    return memchr(bytes, '\0', file.size) ? NULL : g_strndup(bytes, file.size);
}

static basic_program *read_text(file_bytes file, const char *path, diagnostics *diag)
{
    char *text = text_of(file);
    if (!text) {
        report_error(diag, WHOLE_FILE(path),
                     "this is neither a listing nor a whole tokenised BBC BASIC program; if it is "
                     "UTF-16 text, save it as UTF-8, or else copy it from its disc again");
        return NULL;
    }
    unify_line_ends(text);
    basic_program *program =
        basic_program_from_text(&(source_span){.at = WHOLE_FILE(path), .text = text});
    program->file_text = text;
    return program;
}

// ---- Disc images ----

typedef struct disc_program {
    char *name; // such as "$.GAME", after ":2." on the second side
    basic_program *program;
} disc_program;

static void clear_disc_program(void *data)
{
    disc_program *entry = data;
    g_free(entry->name);
    g_clear_pointer(&entry->program, basic_program_free);
}

static char *entry_name(const uint8_t *entry, unsigned side)
{
    char name[ENTRY_BYTES + 1] = {0};
    for (unsigned i = 0; i < ENTRY_BYTES; i++)
        name[i] = g_ascii_isprint(entry[i] & 0x7F) ? (char)(entry[i] & 0x7F) : ' ';
    return g_strchomp(
        g_strdup_printf("%s%c.%.*s", side ? ":2." : "", name[NAME_BYTES], NAME_BYTES, name));
}

// The catalogue has names in its first sector, and where each file lies in its second.
static void add_side(GArray *found, file_bytes image, unsigned side, unsigned sides,
                     const char *path)
{
    g_autoptr(GByteArray) disc = g_byte_array_new();
    for (size_t at = side * TRACK_BYTES; at < image.size; at += sides * TRACK_BYTES)
        g_byte_array_append(disc, image.data + at, MIN(TRACK_BYTES, image.size - at));
    unsigned count = disc->len < 2 * SECTOR_BYTES ? 0 : disc->data[SECTOR_BYTES + 5] / ENTRY_BYTES;
    for (unsigned i = 1; i <= count; i++) {
        const uint8_t *entry = disc->data + i * ENTRY_BYTES, *extent = entry + SECTOR_BYTES;
        size_t start = (size_t)((extent[6] & 3) << 8 | extent[7]) * SECTOR_BYTES;
        size_t size = (size_t)(extent[6] >> 4 & 3) << 16 | extent[5] << 8 | extent[4];
        if (start >= disc->len)
            continue;
        file_bytes file = {disc->data + start, MIN(size, disc->len - start)};
        if (is_tokenised(file)) {
            disc_program program = {entry_name(entry, side), read_tokenised(file, path)};
            g_array_append_val(found, program);
        }
    }
}

static bool is_wanted(const disc_program *entry, const char *name)
{
    const GByteArray *code = entry->program->code;
    if (!name)
        return memchr(code->data, TOKEN_SOUND, code->len) != NULL;
    return g_ascii_strcasecmp(entry->name, name) == 0 ||
           (entry->name[0] == '$' && g_ascii_strcasecmp(entry->name + strlen("$."), name) == 0);
}

static basic_program *read_disc(file_bytes image, const char *path, const source_span *name,
                                position at, diagnostics *diag)
{
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(disc_program));
    g_array_set_clear_func(found, clear_disc_program);
    unsigned sides = path_has_extension(path, ".dsd") ? 2 : 1, matches = 0;
    for (unsigned side = 0; side < sides; side++)
        add_side(found, image, side, sides, path);

    g_autoptr(GString) names = g_string_new("");
    disc_program *chosen = NULL;
    for (unsigned i = 0; i < found->len; i++) {
        disc_program *entry = &g_array_index(found, disc_program, i);
        if (is_wanted(entry, NULL))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", entry->name);
        if (is_wanted(entry, name->text) && matches++ == 0)
            chosen = entry;
    }
    if (chosen && (matches == 1 || name->text))
        return g_steal_pointer(&chosen->program);
    if (names->len == 0)
        report_error(diag, at,
                     "%s has no BASIC program with a SOUND in it; give a DFS disc that has", path);
    else
        report_error(diag, name->text ? name->at : at,
                     "give 'program' the name of one that makes sounds on %s: %s", path,
                     names->str);
    return NULL;
}

bool basic_is_disc_image(const char *path)
{
    return path_has_extension(path, ".ssd") || path_has_extension(path, ".dsd");
}

basic_program *basic_program_load(const char *path, const source_span *name, position at,
                                  diagnostics *diag)
{
    g_autoptr(GBytes) bytes = read_input(path, BASIC_MOST_BYTES, at, diag);
    if (!bytes)
        return NULL;
    file_bytes file = {g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
    if (basic_is_disc_image(path))
        return read_disc(file, path, name, at, diag);
    if (file.size == 0)
        file.data = (const uint8_t *)"";
    return is_tokenised(file) ? read_tokenised(file, path) : read_text(file, path, diag);
}
