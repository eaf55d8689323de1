// A plugin for Debian 12's sh4-linux-gnu-gcc. From -O1 up, its sh_treg_combine passes delete the
// test in code as plain as `if (*p)` (GCC bug 106609). No option turns them off, so this does.
#include "gcc-plugin.h"
#include "tree-pass.h"

int plugin_is_GPL_compatible; // as the zlib licence is

static void decide_whether_to_run(void *runs, void *)
{
    if (current_pass->name && strstr(current_pass->name, "sh_treg_combine"))
        *static_cast<bool *>(runs) = false;
}

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *)
{
    register_callback(plugin->base_name, PLUGIN_OVERRIDE_GATE, decide_whether_to_run, nullptr);
    return 0;
}
