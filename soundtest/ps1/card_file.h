// The settings as a one-block memory-card file, through platform_load() and platform_save().
//
// The file has two slots. A save fills the one that is not current, and a new file's directory
// entry is written last, so a cut at any moment leaves the old settings or the new.
#pragma once

enum { CARD_FILE_MOST_BYTES = 1012 };

// Each project has a file of its own. `project_name` must last.
void card_file_choose(const char *project_name);
