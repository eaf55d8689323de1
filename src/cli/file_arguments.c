#include "cli/file_arguments.h"

#include "audio/convert.h"
#include "base/suggest.h"

#include <math.h>

const container *read_format(arguments *args, bool writable, diagnostics *diag)
{
    const char *name = argument(args, "format");
    const container *format = name ? container_named(name) : NULL;
    if (name && (!format || (writable && !format->write))) {
        g_auto(GStrv) names = container_names(writable);
        g_autofree char *advice = suggest(name, (const char *const *)names);
        usage_error(args, diag, "unknown format '%s'; %s", name, advice);
    }
    return format;
}

void read_rate(arguments *args, double *rate, diagnostics *diag)
{
    read_hertz(OPTION_NODE("rate"), SAMPLE_LEAST_RATE, CONVERT_MOST_RATE, rate, diag);
    *rate = round(*rate);
}

bool read_input_options(arguments *args, container_options *options, diagnostics *diag)
{
    *options =
        (container_options){.format = read_format(args, false, diag), .may_guess_rate = true};
    read_rate(args, &options->rate, diag);
    const node *channels = OPTION_NODE("channels");
    if (node_is_text(channels, "mono") || node_is_text(channels, "stereo"))
        options->channels = node_is_text(channels, "mono") ? 1 : 2;
    else
        read_integer(channels, 1, 2, &options->channels, diag);
    read_integer(OPTION_NODE("entry"), 0, UINT16_MAX, &options->entry, diag);
    args->is_bad_usage = diagnostics_error_count(diag);
    return !args->is_bad_usage;
}
