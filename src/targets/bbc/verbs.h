// The events of a BBC Micro's scenes, as calls to the driver.
#pragma once

#include "scene/scene.h"

extern const scene_verb BBC_VERBS[];
