#include "support/keys.h"
#include "support/unit.h"

void read_keys(const char *text, const key_type *group, machine_id machine, void *keys,
               diagnostics *diag)
{
    static document *doc;
    g_clear_pointer(&doc, document_free);
    doc = parse_yaml(text, diag);
    key_read_group(&(key_reader){.doc = doc, .diag = diag, .machines = 1U << machine}, group,
                   document_root(doc), keys);
}
