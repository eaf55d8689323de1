// A bank's file, which runtime/bbc/banks.s reads:
//
//   4 bytes   the build's stamp
//   1         how many pages the rest touches, if it ends where a page does
//   1         how far into the first of them it then starts
//   1         the bank's number
//   records   each a column and a row, and then a count and that many cells, or a script's offset
//   1         zero
//   scripts
#include "targets/bbc/bank_file.h"

#include "base/bytes.h"
#include "targets/bbc/cells.h"
#include "targets/bbc/overlays.h"

#include <zlib.h>

enum { HEADER_BYTES = 6, PAGE = 256, ADDRESS_COLUMNS = 3 };

// As banks.s lists them, from 1.
typedef enum bbc_column {
    SOUND_OVERLAY = 1,
    SOUND_NOTE,
    NOTE_COLUMNS,
    NOTE_FRAMES = NOTE_COLUMNS + BBC_NOTE_CELLS - 1,
    ENVELOPE_COLUMNS,
    MUSIC_ADDRESS = ENVELOPE_COLUMNS + BBC_ENVELOPE_CELLS,
    FRAMES_ADDRESS = MUSIC_ADDRESS + ADDRESS_COLUMNS,
    LISTING_ADDRESS = FRAMES_ADDRESS + ADDRESS_COLUMNS,
} bbc_column;

typedef struct file_writer {
    const bbc_bank *bank;
    unsigned file;
    const bbc_overlay *overlay;
    GByteArray *records, *scripts;
    size_t scripts_start;
} file_writer;

static void begin_record(const file_writer *out, bbc_column column, unsigned row)
{
    append_u8(out->records, sizeof(uint16_t) * column);
    append_u8(out->records, row);
}

static void add_cell(const file_writer *out, bbc_column column, unsigned row, unsigned value)
{
    begin_record(out, column, row);
    append_u8(out->records, 1);
    append_u8(out->records, value);
}

static void add_rows(const file_writer *out, bbc_column first, unsigned width, unsigned first_row,
                     const GByteArray *rows)
{
    for (unsigned column = 0; column < width && rows->len; column++) {
        if (first + column == NOTE_FRAMES && !bbc_has_many_frames(out->bank))
            continue;
        begin_record(out, first + column, first_row);
        append_u8(out->records, rows->len / width);
        for (unsigned cell = column; cell < rows->len; cell += width)
            append_u8(out->records, rows->data[cell]);
    }
}

// For the script that is appended next.
static void add_address(const file_writer *out, bbc_column column, unsigned row)
{
    begin_record(out, column, row);
    append_le16(out->records, (out->scripts_start + out->scripts->len) & UINT16_MAX);
}

static bbc_envelope_places add_envelopes(const file_writer *out)
{
    bbc_envelope_places places = bbc_place_own_envelopes(out->bank);
    g_autoptr(GByteArray) rows = g_byte_array_new();
    for (unsigned i = 0, place = out->overlay->first_envelope; i < out->bank->envelopes->len; i++) {
        if (bbc_file_has_voice(out->bank, out->file, BBC_ENVELOPE, i)) {
            places.of[i] = (uint8_t)place++;
            bbc_append_envelope_rows(rows, bbc_envelope_at(out->bank, i));
        }
    }
    add_rows(out, ENVELOPE_COLUMNS, BBC_ENVELOPE_CELLS,
             (out->overlay->first_envelope + 1) * BBC_ENVELOPE_ROWS, rows);
    return places;
}

static void add_frames(const file_writer *out)
{
    for (unsigned i = 0; i < out->bank->frames->len; i++) {
        if (bbc_file_has_voice(out->bank, out->file, BBC_FRAMES, i)) {
            add_address(out, FRAMES_ADDRESS, i);
            bbc_append_script(out->scripts, &g_array_index(out->bank->frames, bbc_script, i));
        }
    }
}

static void add_sounds(const file_writer *out, const bbc_envelope_places *places, bool uses_osword)
{
    g_autoptr(GByteArray) notes = g_byte_array_new();
    for (unsigned i = 0, music = 0; i < out->bank->sounds->len; i++) {
        const bbc_sound *sound = bbc_sound_at(out->bank, i);
        music += sound->kind >= BBC_TUNE;
        if (!bbc_file_has(out->bank, out->file, sound))
            continue;
        if (sound->kind >= BBC_TUNE) {
            add_address(out, MUSIC_ADDRESS, music - 1);
            bbc_append_music(out->scripts, sound);
        } else if (sound->listing_ticks) {
            add_address(out, LISTING_ADDRESS, i);
            bbc_append_script(out->scripts, &g_array_index(sound->scripts, bbc_script, 0));
        } else {
            add_cell(out, SOUND_NOTE, sound->id,
                     out->overlay->first_note + notes->len / BBC_NOTE_CELLS);
            bbc_append_notes(notes, out->bank, sound, places, uses_osword);
        }
    }
    add_rows(out, NOTE_COLUMNS, BBC_NOTE_CELLS, out->overlay->first_note, notes);
}

static void write_contents(const file_writer *out, bool uses_osword)
{
    g_byte_array_set_size(out->records, 0);
    g_byte_array_set_size(out->scripts, 0);
    append_u8(out->records, out->file);
    bbc_envelope_places places = add_envelopes(out);
    add_frames(out);
    add_sounds(out, &places, uses_osword);
    // These come last, since an interrupt may play a sound as soon as it has its overlay.
    for (unsigned i = 0; i < out->bank->sounds->len; i++) {
        const bbc_sound *sound = bbc_sound_at(out->bank, i);
        if (bbc_file_has(out->bank, out->file, sound))
            add_cell(out, SOUND_OVERLAY, sound->id, bbc_overlay_bit(sound->overlay));
    }
    append_u8(out->records, 0);
}

// All that follows the header.
static GByteArray *make_body(const bbc_bank *bank, unsigned file, bool uses_osword)
{
    g_autoptr(GByteArray) scripts = g_byte_array_new();
    file_writer out = {bank, file, &bank->overlays[bank->overlay_of_bank[file]], g_byte_array_new(),
                       .scripts = scripts};
    write_contents(&out, uses_osword); // to learn where the scripts start
    out.scripts_start = HEADER_BYTES + out.records->len;
    write_contents(&out, uses_osword);
    append_data(out.records, scripts->data, scripts->len);
    return out.records;
}

// A sum of the bytes and a sum of those sums, each of which takes the other's carry.
static uint16_t sum_of(const GByteArray *body)
{
    unsigned low = 0, high = 0;
    for (unsigned i = 0; i < body->len; i++) {
        low = low % PAGE + body->data[i] + high / PAGE;
        high = high % PAGE + low % PAGE + low / PAGE;
    }
    return (uint16_t)(high % PAGE * PAGE + low % PAGE);
}

static GBytes *with_header(const bbc_bank_files *files, const GByteArray *body)
{
    size_t padded = round_up(body->len, PAGE);
    GByteArray *file = g_byte_array_new();
    append_data(file, files->stamp, sizeof files->stamp);
    append_u8(file, padded / PAGE);
    append_u8(file, padded - body->len);
    append_data(file, body->data, body->len);
    return g_byte_array_free_to_bytes(file);
}

bbc_bank_files *bbc_make_bank_files(const bbc_bank *bank, bool uses_osword)
{
    bbc_bank_files *files = g_new0(bbc_bank_files, 1);
    GByteArray *bodies[PROJECT_MOST_BANKS] = {0};
    unsigned long stamp = crc32_z(0, (const Bytef *)bank->proj->name, strlen(bank->proj->name));
    for (unsigned file = 0; file < bbc_listed_banks(bank); file++) {
        if (!bank->overlay_of_bank[file])
            continue;
        bodies[file] = make_body(bank, file, uses_osword);
        stamp = crc32_z(stamp, bodies[file]->data, bodies[file]->len);
    }
    write_le32(files->stamp, (uint32_t)stamp);
    for (unsigned file = 0; file < bbc_listed_banks(bank); file++) {
        g_autoptr(GByteArray) body = bodies[file];
        files->files[file] = body ? with_header(files, body) : NULL;
        files->sums[file] = body ? sum_of(body) : 0;
    }
    return files;
}

void bbc_bank_files_free(bbc_bank_files *files)
{
    for (unsigned file = 0; file < PROJECT_MOST_BANKS; file++)
        g_bytes_unref(files->files[file]);
    g_free(files);
}

bool bbc_check_bank_files(const bbc_bank *bank, const bbc_bank_files *files, diagnostics *diag)
{
    for (unsigned file = 0; file < PROJECT_MOST_BANKS; file++) {
        size_t bytes = files->files[file] ? g_bytes_get_size(files->files[file]) : 0;
        if (bytes > BBC_SIDEWAYS_BYTES)
            return report_error(diag, bank->banks->items[file].at,
                                "'%s' takes %zu bytes, and a BBC Micro bank holds %d; split it, or "
                                "shorten its sounds",
                                bank->banks->items[file].name, bytes, BBC_SIDEWAYS_BYTES);
    }
    return true;
}
