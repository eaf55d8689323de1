#include "disc/disc.h"

#include "disc/sector.h"

GString *disc_mkpsxiso_project(const char *title, const GArray *files)
{
    g_autofree char *name = g_markup_escape_text(title, -1);
    g_autoptr(GString) tracks = g_string_new("");
    GString *xml = g_string_new("");
    g_string_printf(
        xml,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<!-- Made by keyon build. Copy the dir element and any audio tracks into your game's\n"
        "     mkpsxiso project; sources are relative to the XML file. -->\n"
        "<iso_project image_name=\"%s.bin\" cue_sheet=\"%s.cue\">\n"
        "  <track type=\"data\">\n"
        "    <identifiers system=\"PLAYSTATION\" application=\"PLAYSTATION\"/>\n"
        "    <directory_tree>\n"
        "      <dir name=\"" DISC_DIRECTORY "\">\n",
        name, name);
    for (guint i = 0; i < files->len; i++) {
        const disc_file *file = &g_array_index(files, disc_file, i);
        g_string_append_printf(xml, "        <file name=\"%s\" ", file->name);
        if (file->kind == DISC_AUDIO) {
            g_string_append_printf(xml, "type=\"da\" trackid=\"%s\"/>\n", file->name);
            g_string_append_printf(tracks,
                                   "  <track type=\"audio\" trackid=\"%s\" source=\"%s\"/>\n",
                                   file->name, file->source->name);
        } else {
            g_string_append_printf(xml, "type=\"%s\" source=\"%s\"/>\n",
                                   file->kind == DISC_XA ? "xa" : "data", file->source->name);
        }
    }
    g_string_append_printf(xml,
                           "      </dir>\n"
                           "      <dummy sectors=\"%d\"/>\n"
                           "    </directory_tree>\n"
                           "  </track>\n"
                           "%s</iso_project>\n",
                           SECTOR_PREGAP, tracks->str);
    return xml;
}
