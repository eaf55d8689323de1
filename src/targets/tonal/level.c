#include "targets/tonal/level.h"

void tonal_check_volume(const machine_sound *sound, machine_id machine, double decibels,
                        bool is_silent, bool may_reach_full, diagnostics *diag)
{
    enum { MEANT_TO_BE_SILENT_DB = -96 };
    bool is_lost = is_silent && decibels < 0 && decibels > MEANT_TO_BE_SILENT_DB;
    if (is_lost || (may_reach_full && decibels >= 1))
        report_warning(diag, sound->keys.volume.from.at,
                       "with its bus's and the master's, '%s' has a volume of %+.0fdB, which %s on "
                       "the %s; give it another in its %s block",
                       sound->declared->name, decibels,
                       is_lost ? "is silent" : "cannot raise what is already at full level",
                       MACHINE_TITLES[machine], MACHINE_NAMES[machine]);
}
