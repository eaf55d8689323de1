// Writes the studio's page as one HTML file.
#include "studio/parts.h"

#include "base/embedded.h"

#include <string.h>

DECLARE_EMBEDDED(studio_machines);
DECLARE_EMBEDDED(studio_page);
DECLARE_EMBEDDED(studio_style);
DECLARE_EMBEDDED(studio_loader);
// Each module's file name and then its text, both ending in a zero.
DECLARE_EMBEDDED(studio_modules);

json_t *studio_blobs_add(studio_blobs *blobs, GBytes *bytes)
{
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, bytes);
    if (!g_hash_table_contains(blobs, digest))
        g_hash_table_insert(
            blobs, g_strdup(digest),
            g_base64_encode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)));
    return json_string(digest);
}

char *studio_dump_json(const json_t *value)
{
    g_autofree char *plain =
        json_dumps(value, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12));
    g_auto(GStrv) pieces = g_strsplit(plain, "<", -1);
    return g_strjoinv("\\u003c", pieces);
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
    g_autofree char *json = studio_dump_json(value);
    g_string_append_printf(html, "<script type=\"application/json\" id=\"%s\">%s</script>\n", id,
                           json);
}

static void append_blob_element(GString *html, const char *name, const char *base64)
{
    g_string_append_printf(html, "<script type=\"text/plain\" id=\"blob-%s\">", name);
    g_string_append(html, base64);
    g_string_append(html, "</script>\n");
}

static void append_modules(GString *html)
{
    g_autofree char *layout = studio_layout_module();
    json_auto_t *modules = json_pack("{s:s}", "layout.js", layout);
    for (const char *name = EMBEDDED_TEXT(studio_modules); *name;) {
        const char *text = name + strlen(name) + 1;
        json_object_set_new(modules, name, json_string(text));
        name = text + strlen(text) + 1;
    }
    append_json_element(html, "modules", modules);
}

bool studio_write_page(const char *path, const json_t *data, studio_blobs *blobs,
                       const GPtrArray *inputs, diagnostics *diag)
{
    g_autoptr(GString) contents = g_string_new("");
    append_json_element(contents, "page-data", data);
    append_modules(contents);
    g_autofree char *machines =
        g_base64_encode(EMBEDDED_BYTES(studio_machines), EMBEDDED_SIZE(studio_machines));
    append_blob_element(contents, "machines", machines);
    g_autoptr(GList) names =
        blobs ? g_list_sort(g_hash_table_get_keys(blobs), (GCompareFunc)strcmp) : NULL;
    for (const GList *name = names; name; name = name->next)
        append_blob_element(contents, name->data, g_hash_table_lookup(blobs, name->data));
    g_string_append_printf(contents, "<script type=\"module\">\n%s</script>",
                           EMBEDDED_TEXT(studio_loader));

    GString *html = g_string_new(EMBEDDED_TEXT(studio_page));
    g_string_replace(html, "/* style */", EMBEDDED_TEXT(studio_style), 1);
    g_string_replace(html, "<!-- contents -->", contents->str, 1);
    g_autoptr(GPtrArray) outputs = output_list_new();
    output_list_add_text(outputs, path, html);
    return write_outputs(outputs, inputs, diag);
}
