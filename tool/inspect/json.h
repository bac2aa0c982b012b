/* The JSON document, which the page builds on. */
#ifndef INSPECT_JSON_H
#define INSPECT_JSON_H

#include "inspect/model.h"

#include <jansson.h>

/* `with_rows` adds to each place the row of the file that it is on. */
json_t *json_of_model(const struct model *model, bool with_rows);
/* Takes the document, and appends its text. */
void json_append(GString *out, json_t *document, size_t flags);

#endif
