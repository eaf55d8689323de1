// The 2600's memory and tones, for the studio.
#include "targets/vcs/studio.h"

#include "targets/vcs/sound.h"

void vcs_describe_for_studio(const target_build *build, studio_description *description)
{
    bool is_pal = g_str_equal(json_string_value(json_object_get(build->report, "region")), "pal");
    description->memory_name = "ROM";
    description->tone_frame_rate = vcs_frame_rate(vcs_timing_of(is_pal));
    description->tone_most_volume = TIA_MOST_AUDV;
}
