// Works out which of a sound's keys apply to which machine. Private to project.c.
#pragma once

#include "project/project.h"

// Fills sound->keys from the sound's entry in the file.
void sound_keys_resolve(project *proj, project_sound *sound, const node *entry,
                        const project_schema *const *schemas, diagnostics *diag);

// Adds the words that `list` does not hold yet. It must have been made by word_list_new().
GPtrArray *word_list_new(void);
void word_list_add(GPtrArray *list, const char *const *words);

static inline const char *const *word_list_words(const GPtrArray *list)
{
    return (const char *const *)list->pdata;
}
