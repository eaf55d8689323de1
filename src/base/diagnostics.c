#include "base/diagnostics.h"

#include <string.h>
#include <unistd.h>

typedef struct message {
    char *file, *text;
    int line, column;
    bool is_error;
} message;

struct diagnostics {
    GMutex lock;
    GArray *messages;
    int error_count;
};

static void clear_message(void *element)
{
    message *entry = element;
    g_free(entry->file);
    g_free(entry->text);
}

diagnostics *diagnostics_new(void)
{
    diagnostics *diag = g_new0(diagnostics, 1);
    g_mutex_init(&diag->lock);
    diag->messages = g_array_new(false, false, sizeof(message));
    g_array_set_clear_func(diag->messages, clear_message);
    return diag;
}

void diagnostics_free(diagnostics *diag)
{
    g_array_unref(diag->messages);
    g_mutex_clear(&diag->lock);
    g_free(diag);
}

G_GNUC_PRINTF(4, 0)
static void add(diagnostics *diag, position at, bool is_error, const char *format, va_list values)
{
    message entry = {
        .file = g_strdup(at.file),
        .text = g_strdup_vprintf(format, values),
        .line = at.line,
        .column = at.column,
        .is_error = is_error,
    };
    g_mutex_lock(&diag->lock);
    g_array_append_val(diag->messages, entry);
    g_mutex_unlock(&diag->lock);
    g_atomic_int_add(&diag->error_count, is_error);
}

bool report_error(diagnostics *diag, position at, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add(diag, at, true, format, values);
    va_end(values);
    return false;
}

void report_warning(diagnostics *diag, position at, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add(diag, at, false, format, values);
    va_end(values);
}

unsigned diagnostics_error_count(const diagnostics *diag)
{
    return (unsigned)g_atomic_int_get(&diag->error_count);
}

unsigned diagnostics_exchange_error_count(diagnostics *diag, unsigned count)
{
    return (unsigned)g_atomic_int_exchange(&diag->error_count, (int)count);
}

static int compare_messages(const void *first, const void *second)
{
    const message *a = first, *b = second;
    int by_file = g_strcmp0(a->file, b->file);
    if (by_file)
        return by_file;
    if (a->line != b->line)
        return a->line - b->line;
    if (a->column != b->column)
        return a->column - b->column;
    return strcmp(a->text, b->text);
}

void diagnostics_for_each(diagnostics *diag, diagnostics_visitor *visit, void *context)
{
    g_array_sort(diag->messages, compare_messages);
    for (unsigned i = 0; i < diag->messages->len; i++) {
        const message *entry = &g_array_index(diag->messages, message, i);
        if (i == 0 || compare_messages(entry - 1, entry) != 0)
            visit((position){entry->file, entry->line, entry->column}, entry->is_error, entry->text,
                  context);
    }
}

typedef struct listing {
    GString *text;
    bool colour;
} listing;

static void append_message(position at, bool is_error, const char *text, void *context)
{
    const listing *out = context;
    g_string_append(out->text, at.file ? at.file : "keyon");
    if (at.line)
        g_string_append_printf(out->text, ":%d:%d", at.line, at.column);
    const char *highlight = is_error ? "\033[1;31m" : "\033[1;33m";
    g_string_append_printf(out->text, ": %s%s:%s %s\n", out->colour ? highlight : "",
                           is_error ? "error" : "warning", out->colour ? "\033[0m" : "", text);
}

char *diagnostics_text(diagnostics *diag, bool colour)
{
    listing out = {g_string_new(""), colour};
    diagnostics_for_each(diag, append_message, &out);
    return g_string_free(out.text, false);
}

void diagnostics_flush(diagnostics *diag)
{
    const char *no_colour = g_getenv("NO_COLOR");
    bool colour = isatty(STDERR_FILENO) && !(no_colour && *no_colour);
    g_autofree char *text = diagnostics_text(diag, colour);
    fputs(text, stderr);
    g_array_set_size(diag->messages, 0);
}
