/* The four ways to show a model. */
#ifndef INSPECT_VIEWS_H
#define INSPECT_VIEWS_H

#include "inspect/model.h"

GString *view_text(const struct model *model, bool has_colour);
GString *view_json(const struct model *model);
GString *view_dot(const struct model *model);

/* The page needs Graphviz to place its nodes: `layout` is what `dot -Tplain` makes of the request.
 * NULL if it is not that. */
GString *view_html_request(const struct model *model);
GString *view_html(const struct model *model, const char *layout);

#endif
