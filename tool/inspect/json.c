/* The model as JSON. Keys may be added, and none may change its meaning. */
#include "inspect/json.h"

#include "inspect/views.h"

static json_t *placed(json_t *object, struct model_place place, bool with_rows) {
    json_object_set_new(object, "line", json_integer(place.line));
    json_object_set_new(object, "column", json_integer(place.column));
    if (with_rows)
        json_object_set_new(object, "row", json_integer(place.row));
    return object;
}

static json_t *of_field(const struct model_field *field, bool with_rows) {
    json_t *reasons = json_array();
    each (reason, field->reasons)
        json_array_append_new(
            reasons, placed(json_pack("{ss ss}", "kind", reason->kind, "text", reason->text),
                            reason->place, with_rows));
    return json_pack("{ss ss sI sI ss ss ss* ss* sb ss so}", "name", field->name, "type",
                     field->type, "offset", (json_int_t)field->offset, "size",
                     (json_int_t)field->size, "kind", field->kind, "member", field->member,
                     "variable", field->variable, "callee", field->callee, "shared",
                     field->is_shared, "purpose", field->purpose, "reasons", reasons);
}

static json_t *of_names(const char *const *names, unsigned count) {
    json_t *array = json_array();
    for (unsigned i = 0; i < count; i++)
        json_array_append_new(array, json_string(names[i]));
    return array;
}

static json_t *of_call(const struct model_call *call, bool with_rows) {
    json_t *targets = json_array();
    each (target, call->targets)
        json_array_append_new(targets, json_string(target->id));
    return placed(json_pack("{ss ss sb ss* so}", "callee", call->callee, "kind", call->kind,
                            "embedded", !call->reason, "reason", call->reason, "targets", targets),
                  call->place, with_rows);
}

static json_t *of_calls(model_call_list calls, bool with_rows) {
    json_t *array = json_array();
    each (call, calls)
        json_array_append_new(array, of_call(call, with_rows));
    return array;
}

static json_t *of_state(const struct model_state *state, bool with_rows) {
    json_t *live = json_array(), *next = json_array();
    each (field, state->live)
        json_array_append_new(live, json_string(field->name));
    each (other, state->next)
        json_array_append_new(next, json_integer(other->id));
    json_t *object = placed(json_pack("{si}", "id", (int)state->id), state->place, with_rows);
    json_object_update_new(object,
                           json_pack("{ss ss ss so* so so sb}", "kind", state->kind, "label",
                                     state->label, "text", state->text, "call",
                                     state->call ? of_call(state->call, with_rows) : NULL, "live",
                                     live, "next", next, "may_finish", state->may_finish));
    json_object_set_new(object, "calls", of_calls(state->calls, with_rows));
    if (with_rows)
        json_object_set_new(object, "last_row", json_integer(state->last_row));
    return object;
}

/* The keys that give a coroutine its place in the program. */
static json_t *of_relations(const struct model_coroutine *coroutine, bool with_rows) {
    json_t *callers = json_array(), *causes = json_array();
    each (call, coroutine->callers) {
        json_t *object = of_call(call, with_rows);
        json_object_update_new(object,
                               json_pack("{ss ss sb}", "caller", call->caller->id, "file",
                                         call->caller->file, "plain", call->caller->plain != NULL));
        json_array_append_new(callers, object);
    }
    each (cause, coroutine->causes)
        json_array_append_new(causes, json_pack("{ss ss ss ss*}", "name", cause->name, "kind",
                                                cause->kind, "reason", cause->reason, "id",
                                                cause->coroutine ? cause->coroutine->id : NULL));
    return json_pack("{ss* so so so}", "id", coroutine->id, "compiled_in",
                     of_names(coroutine->compiled_in.at, coroutine->compiled_in.count), "callers",
                     callers, "why_async", causes);
}

static json_t *of_coroutine(const struct model_coroutine *coroutine, bool with_rows) {
    json_t *header = json_array(), *fields = json_array(), *padding = json_array();
    json_t *states = json_array(), *calls = of_calls(coroutine->calls, with_rows);
    each (field, coroutine->header)
        json_array_append_new(header, of_field(field, with_rows));
    each (field, coroutine->fields)
        json_array_append_new(fields, of_field(field, with_rows));
    each (gap, coroutine->padding)
        json_array_append_new(padding, json_pack("{sI sI}", "offset", (json_int_t)gap->offset,
                                                 "size", (json_int_t)gap->size));
    each (state, coroutine->states)
        json_array_append_new(states, of_state(state, with_rows));
    json_t *object = placed(json_pack("{ss ss ss}", "name", coroutine->name, "kind",
                                      coroutine->kind, "file", coroutine->file),
                            coroutine->place, with_rows);
    json_object_update_new(
        object, json_pack("{sI sI sI so so so so so}", "frame_size", (json_int_t)coroutine->size,
                          "frame_align", (json_int_t)coroutine->align, "embedded_size",
                          (json_int_t)coroutine->embedded_size, "header", header, "fields", fields,
                          "padding", padding, "states", states, "calls", calls));
    json_object_update_new(object, of_relations(coroutine, with_rows));
    return object;
}

json_t *json_of_model(const struct model *model, bool with_rows) {
    json_t *coroutines = json_array();
    each (coroutine, model->coroutines)
        json_array_append_new(coroutines, of_coroutine(coroutine, with_rows));
    json_t *functions = json_array();
    each (function, model->functions)
        json_array_append_new(
            functions,
            placed(json_pack("{ss ss* ss so}", "name", function->name, "id", function->id, "file",
                             function->file, "calls", of_calls(function->calls, with_rows)),
                   function->place, with_rows));
    return json_pack("{ss so so so}", "file", model->path, "files",
                     of_names(model->files.at, model->files.count), "coroutines", coroutines,
                     "functions", functions);
}

static int append_chunk(const char *chunk, size_t size, void *out) {
    g_string_append_len(out, chunk, (gssize)size);
    return 0;
}

void json_append(GString *out, json_t *document, size_t flags) {
    json_dump_callback(document, append_chunk, out, flags);
    json_decref(document);
}

GString *view_json(const struct model *model) {
    GString *out = g_string_new(NULL);
    json_append(out, json_of_model(model, false), JSON_INDENT(2));
    return g_string_append_c(out, '\n');
}
