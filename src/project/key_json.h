#pragma once

#include <jansson.h>

// The key table, from which the schema, the manual's reference and forms are made. It has each
// group's rows, under the group's name.
json_t *key_table_json(void);
