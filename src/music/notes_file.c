// A tune in `notes` that is kept in a text file of its own.
#include "music/importers.h"
#include "music/score.h"

#include <string.h>

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

bool score_from_notes_file(const import_request *request, score *song)
{
    size_t size;
    const char *text = g_bytes_get_data(song->file, &size), *end;
    if (!g_utf8_validate_len(text, size, &end))
        return report_error(request->diag, song->text.at,
                            "this is not UTF-8 text, from byte %zu; save the tune as UTF-8",
                            (size_t)(end - text));
    if (g_str_has_prefix(text, BYTE_ORDER_MARK))
        text += strlen(BYTE_ORDER_MARK);
    // At the start of a span, a bar line would be taken for YAML's mark of a block.
    int bar_lines = (int)strspn(text, "|");
    song->text = (source_span){
        .at = {request->path, .line = 1, .column = 1 + bar_lines},
        .text = text + bar_lines,
        .source_start = text + bar_lines,
    };
    return score_from_notes(request, song);
}
