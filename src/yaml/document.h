// Reads a YAML file into nodes, within the stated limits.
#pragma once

#include "yaml/node.h"

typedef struct document document;

// Both return NULL after reporting a file that cannot be parsed. Duplicate keys are reported too,
// but still give a document, so that the run can go on to find other errors.
document *document_load(const char *path, diagnostics *diag);
document *document_parse(const char *path, const char *text, size_t size, diagnostics *diag);
void document_free(document *doc);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(document, document_free)

// Never NULL: an empty file is one empty text.
const node *document_root(const document *doc);

// Zeroed memory that lasts as long as the document.
void *document_allocate(document *doc, size_t size);
const char *document_keep_text(document *doc, const char *text);
