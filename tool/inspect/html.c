/* One page that needs nothing else: its style, its script, and the model as data for the script.
 * Graphviz is asked only where boxes of given sizes go, so no text of the user's reaches it. */
#include "inspect/json.h"
#include "inspect/views.h"

/* The files in page/, which the build turns into strings. */
extern const char page_html[], page_css[], page_js[];

/* In points, which the page takes as pixels. A label is in a monospaced font of 12 pixels. */
enum { POINTS_PER_INCH = 72, LETTER_WIDTH = 7, LONGEST_LABEL = 26 };

struct box {
    int width, height;
};

static struct box box_of(const struct model_node *node) {
    int text = LETTER_WIDTH * (int)MIN(g_utf8_strlen(node->label, -1), LONGEST_LABEL);
    /* Below a state's label is its line, and whether it allocates. */
    int note = node->state && node->state->allocates ? 13 : 8;
    switch (node->shape) {
    case SHAPE_STATE:
        return (struct box){MAX(text, note * LETTER_WIDTH) + 58, 40};
    case SHAPE_JUNCTION:
        return text ? (struct box){text + 14, 20} : (struct box){8, 8};
    default:
        return (struct box){text + 28, node->shape == SHAPE_END ? 26 : 20};
    }
}

GString *view_html_request(const struct model *model) {
    GString *out = g_string_new(NULL);
    each (coroutine, model->coroutines) {
        g_string_append(out, "digraph { nodesep=0.22; ranksep=0.34; edge [arrowsize=0.7];\n"
                             "node [shape=box, fixedsize=true, label=\"\"];\n");
        each (node, coroutine->nodes) {
            struct box box = box_of(node);
            g_string_append_printf(out, "%u [width=%f, height=%f];\n", node->index,
                                   (double)box.width / POINTS_PER_INCH,
                                   (double)box.height / POINTS_PER_INCH);
        }
        each (node, coroutine->nodes)
            each (next, node->next)
                g_string_append_printf(out, "%u -> %u [weight=%d];\n", node->index, next->index,
                                       next->state && next->index == node->index + 1 ? 8 : 1);
        g_string_append(out, "}\n");
    }
    return out;
}

static long read_count(char **at) {
    return (long)g_ascii_strtoll(*at, at, 10);
}

static int read_length(char **at) {
    return (int)(g_ascii_strtod(*at, at) * POINTS_PER_INCH + 0.5);
}

/* Graphviz counts upwards from the bottom. */
static void read_point(char **at, int height, json_t *into) {
    json_array_append_new(into, json_integer(read_length(at)));
    json_array_append_new(into, json_integer(height - read_length(at)));
}

static json_t *read_node(char *at, int height, const struct model_coroutine *coroutine) {
    static const char *const shapes[] = {[SHAPE_STATE] = "state",
                                         [SHAPE_END] = "end",
                                         [SHAPE_JUNCTION] = "junction",
                                         [SHAPE_SIGNPOST] = "signpost"};
    unsigned long index = (unsigned long)read_count(&at);
    if (index >= coroutine->nodes.count)
        return NULL;
    const struct model_node *node = coroutine->nodes.at[index];
    json_t *centre = json_array();
    read_point(&at, height, centre);
    return json_pack("{si ss ss so si si}", "index", (int)index, "shape", shapes[node->shape],
                     "label", node->label, "centre", centre, "width", box_of(node).width, "height",
                     box_of(node).height);
}

static json_t *read_edge(char *at, int height) {
    int from = (int)read_count(&at), to = (int)read_count(&at);
    json_t *points = json_array();
    for (long count = read_count(&at); count > 0; count--)
        read_point(&at, height, points);
    return json_pack("{si si so}", "from", from, "to", to, "points", points);
}

static bool skip(char **at, const char *word) {
    bool is_there = g_str_has_prefix(*at, word);
    *at += is_there ? strlen(word) : 0;
    return is_there;
}

/* Reads one graph of `dot -Tplain`, and leaves `*lines` after it. NULL if a node is missing. */
static json_t *read_diagram(char ***lines, const struct model_coroutine *coroutine) {
    json_t *nodes = json_array(), *edges = json_array();
    int width = 0, height = 0;
    while (**lines) {
        char *at = *(*lines)++;
        if (skip(&at, "graph ")) {
            read_length(&at); /* the scale */
            width = read_length(&at);
            height = read_length(&at);
        } else if (skip(&at, "node ")) {
            json_array_append_new(nodes, read_node(at, height, coroutine));
        } else if (skip(&at, "edge ")) {
            json_array_append_new(edges, read_edge(at, height));
        } else if (skip(&at, "stop")) {
            break;
        }
    }
    json_t *diagram = json_pack("{si si so so}", "width", width, "height", height, "nodes", nodes,
                                "edges", edges);
    if (json_array_size(nodes) == coroutine->nodes.count)
        return diagram;
    json_decref(diagram);
    return NULL;
}

static json_t *of_lines(struct model_line *const *lines, unsigned count) {
    json_t *array = json_array();
    for (unsigned i = 0; i < count; i++)
        json_array_append_new(array, json_pack("[is]", (int)lines[i]->row, lines[i]->text));
    return array;
}

/* A line that belongs to a state or names fields has those too. A field is its index in the header
 * and the fields together. */
static json_t *of_code(const struct model_coroutine *coroutine) {
    json_t *array = of_lines(coroutine->code.at, coroutine->code.count);
    for (unsigned i = 0; i < coroutine->code.count; i++) {
        const struct model_line *line = coroutine->code.at[i];
        if (!line->state && !line->fields.count)
            continue;
        json_t *fields = json_array();
        each (field, line->fields)
            json_array_append_new(
                fields,
                json_integer(field->index +
                             (g_str_equal(field->kind, "header") ? 0 : coroutine->header.count)));
        json_array_append_new(
            json_array_get(array, i),
            json_pack("{so* so* so}", "state", line->state ? json_integer(line->state->id) : NULL,
                      "resumes", line->is_resume ? json_true() : NULL, "fields", fields));
    }
    return array;
}

/* A line that a #line has renumbered has that number too. */
static json_t *of_source(const struct model_coroutine *coroutine) {
    json_t *array = of_lines(coroutine->source.at, coroutine->source.count);
    for (unsigned i = 0; i < coroutine->source.count; i++)
        if (coroutine->source.at[i]->line != coroutine->source.at[i]->row)
            json_array_append_new(json_array_get(array, i),
                                  json_integer(coroutine->source.at[i]->line));
    return array;
}

static json_t *page_data(const struct model *model, const char *layout) {
    g_auto(GStrv) lines = g_strsplit(layout, "\n", -1);
    char **next_line = lines;
    json_t *document = json_of_model(model, true);
    for (unsigned i = 0; i < model->coroutines.count; i++) {
        const struct model_coroutine *coroutine = model->coroutines.at[i];
        json_t *diagram = read_diagram(&next_line, coroutine);
        if (!diagram) {
            json_decref(document);
            return NULL;
        }
        json_object_update_new(json_array_get(json_object_get(document, "coroutines"), i),
                               json_pack("{so so so}", "diagram", diagram, "source",
                                         of_source(coroutine), "code", of_code(coroutine)));
    }
    return document;
}

GString *view_html(const struct model *model, const char *layout) {
    json_t *document = page_data(model, layout);
    if (!document)
        return NULL;
    /* With no '<' in it, nothing in the data can end its element or start a comment. */
    g_autoptr(GString) json = g_string_new(NULL);
    json_append(json, document, JSON_COMPACT | JSON_ENSURE_ASCII);
    g_auto(GStrv) pieces = g_strsplit(json->str, "<", -1);
    g_autofree char *data = g_strjoinv("\\u003c", pieces);

    GString *page = g_string_new(page_html);
    g_string_replace(page, "@STYLE@", page_css, 1);
    g_string_replace(page, "@SCRIPT@", page_js, 1);
    g_string_replace(page, "@DATA@", data, 1);
    return page;
}
