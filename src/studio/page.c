#include "studio/page.h"

#include "base/embedded.h"
#include "studio/calls.h"

#include <string.h>

DECLARE_EMBEDDED(studio_machines);
DECLARE_EMBEDDED(studio_page);
DECLARE_EMBEDDED(studio_style);
DECLARE_EMBEDDED(studio_loader);
// Each module's file name and then its text, both ending in a zero.
DECLARE_EMBEDDED(studio_modules);

static const char STYLE_MARK[] = "/* style */", CONTENTS_MARK[] = "<!-- contents -->";

studio_blobs *studio_blobs_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
}

json_t *studio_blobs_add(studio_blobs *blobs, GBytes *bytes)
{
    char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, bytes);
    json_t *name = json_string(digest);
    g_hash_table_replace(blobs, digest, g_bytes_ref(bytes));
    return name;
}

void studio_append_base64(GString *text, GBytes *bytes)
{
    g_autofree char *encoded =
        g_base64_encode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    g_string_append(text, encoded);
}

static int append_escaped(const char *piece, size_t size, void *text)
{
    for (size_t i = 0; i < size; i++) {
        if (piece[i] == '<')
            g_string_append(text, "\\u003c");
        else
            g_string_append_c(text, piece[i]);
    }
    return 0;
}

void studio_append_json(GString *text, const json_t *value)
{
    json_dump_callback(value, append_escaped, text,
                       JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12));
}

json_t *studio_json_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

bool studio_check_installed(diagnostics *diag)
{
    return EMBEDDED_SIZE(studio_machines) ||
           report_error(diag, NOWHERE,
                        "this Keyon was built without WebAssembly; install the packages clang and "
                        "lld, and build it again");
}

static void append_json_element(GString *html, const char *id, const json_t *value)
{
    g_string_append_printf(html, "<script type=\"application/json\" id=\"%s\">", id);
    studio_append_json(html, value);
    g_string_append(html, "</script>\n");
}

static void append_blob_element(GString *html, const char *name, GBytes *bytes)
{
    g_string_append_printf(html, "<script type=\"text/plain\" id=\"blob-%s\">", name);
    studio_append_base64(html, bytes);
    g_string_append(html, "</script>\n");
}

static void append_modules(GString *html)
{
    g_autofree char *layout = studio_layout_module();
    json_t *modules = json_pack("{s:s}", "layout.js", layout);
    for (const char *name = EMBEDDED_TEXT(studio_modules); *name;) {
        const char *text = name + strlen(name) + 1;
        json_object_set_new(modules, name, json_string(text));
        name = text + strlen(text) + 1;
    }
    append_json_element(html, "modules", modules);
    json_decref(modules);
}

static void append_contents(GString *html, const json_t *data, studio_blobs *blobs)
{
    append_json_element(html, "page-data", data);
    append_modules(html);
    g_autoptr(GBytes) machines =
        g_bytes_new_static(EMBEDDED_BYTES(studio_machines), EMBEDDED_SIZE(studio_machines));
    append_blob_element(html, "machines", machines);
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(blobs), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next)
        append_blob_element(html, name->data, g_hash_table_lookup(blobs, name->data));
    g_string_append_printf(html, "<script type=\"module\">\n%s</script>",
                           EMBEDDED_TEXT(studio_loader));
}

// Appends the template up to `mark`, and returns what follows the mark.
static const char *append_up_to(GString *html, const char *rest, const char *mark)
{
    const char *found = strstr(rest, mark);
    g_string_append_len(html, rest, found - rest);
    return found + strlen(mark);
}

bool studio_write_page(const char *path, const json_t *data, studio_blobs *blobs,
                       const GPtrArray *inputs, diagnostics *diag)
{
    GString *html = g_string_new("");
    const char *rest = append_up_to(html, EMBEDDED_TEXT(studio_page), STYLE_MARK);
    g_string_append(html, EMBEDDED_TEXT(studio_style));
    rest = append_up_to(html, rest, CONTENTS_MARK);
    append_contents(html, data, blobs);
    g_string_append(html, rest);

    g_autoptr(GPtrArray) outputs = output_list_new();
    output_list_add_text(outputs, path, html);
    return write_outputs(outputs, inputs, diag);
}
