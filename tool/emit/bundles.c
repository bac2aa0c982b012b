/* The copying of variables to the frame and back, and the jumps that share it among states. The
 * dispatch at the top of a body is the outermost bundle. */
#include "emit/emitter.h"

const char *bundles_copying(struct emitter *emitter, symbol_list variables, bool saves) {
    GString *text = g_string_new(NULL);
    each (variable, variables) {
        const char *name = variable->name, *field = states_slot(emitter, variable->field);
        if (!entry_points_reload(emitter->plan, variable))
            g_string_append_printf(text, " %s = %s;", saves ? field : name, saves ? name : field);
    }
    return arena_take(emitter->arena, text);
}

static void add_cases(GString *text, const struct bundle *bundle) {
    each (state, bundle->states)
        g_string_append_printf(text, "case %u: ", state->id);
    each (inner, bundle->inner)
        add_cases(text, inner);
}

/* The largest branch is the default, which keeps the cases few. */
const char *bundles_branching(struct emitter *emitter, const struct bundle *bundle) {
    const struct bundle *largest = NULL;
    each (inner, bundle->inner)
        largest = !largest || inner->state_count > largest->state_count ? inner : largest;
    const struct suspension *last = largest ? NULL : list_last(bundle->states);
    const char *otherwise =
        last ? FORMAT("goto caw_resume%u;", last->id) : FORMAT("goto caw_load%u;", largest->id);
    if (bundle->inner.count + bundle->states.count == 1)
        return otherwise;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "switch (%s->caw_state%s) { ", emitter->plan->co,
                    NOTE_HEADER("caw_state"));
    each (state, bundle->states)
        if (state != last)
            g_string_append_printf(text, "case %u: goto caw_resume%u; ", state->id, state->id);
    each (inner, bundle->inner)
        if (inner != largest) {
            add_cases(text, inner);
            g_string_append_printf(text, "goto caw_load%u; ", inner->id);
        }
    g_string_append_printf(text, "default: %s }", otherwise);
    return arena_take(emitter->arena, text);
}

const char *bundles_leaving(struct emitter *emitter, const struct bundle *bundle) {
    return bundle->outer ? FORMAT("goto caw_save%u;", bundle->id) : "return caw_status;";
}

/* Their code serves several lines, so it counts as the function's first. */
void bundles_print(struct emitter *emitter, const struct suspension *host) {
    recorder_enter_state(emitter->recorder, NULL);
    for (const struct bundle *bundle = host->bundle; bundle->host == host; bundle = bundle->outer) {
        writer_line(emitter->out, emitter->function->at);
        recorder_follow(emitter->recorder, 0);
        PUTF("caw_save%u:%s %s", bundle->id, bundles_copying(emitter, bundle->variables, true),
             bundles_leaving(emitter, bundle->outer));
        writer_line(emitter->out, emitter->function->at);
        recorder_follow(emitter->recorder, 0);
        PUTF("caw_load%u:%s %s", bundle->id, bundles_copying(emitter, bundle->variables, false),
             bundles_branching(emitter, bundle));
    }
    recorder_enter_state(emitter->recorder, host);
}
