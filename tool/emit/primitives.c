/* A coroutine around an awaitable written by hand, for a combinator to hold in its caller's frame.
 * It is placed as any other is, so its function has the parameters of an f_co_place. */
#include "emit/emitter.h"

#include "ir/embeddings.h"

#define WRITE(...) g_string_append_printf(text, __VA_ARGS__)

static struct kind kind_of(struct emitter *emitter, const struct function *wait) {
    return descriptor_of_call(emitter, embedding_name(emitter->arena, emitter->function, wait),
                              wait->type, returns_value(wait->type));
}

void primitives_write_structs(struct emitter *emitter) {
    g_autoptr(GString) text = g_string_new(NULL);
    each (wait, emitter->function->machine->primitives) {
        const struct kind kind = kind_of(emitter, wait);
        descriptor_write_struct(emitter, text, &kind,
                                FORMAT("    struct %s_co_wait caw_record;\n", wait->name));
    }
    members_write(emitter, emitter->function->at, text->str);
}

/* A lock behaves differently as a deferred call, and has a second start and step for that. */
static const char *step_name(struct emitter *emitter, const struct function *wait,
                             const char *verb) {
    const char *deferred = FORMAT("%s_co_deferred_%s", wait->name, verb);
    return g_hash_table_contains(emitter->unit->global_names, deferred)
               ? deferred
               : FORMAT("%s_co_wait_%s", wait->name, verb);
}

static void write_run(struct emitter *emitter, GString *text, const struct function *wait,
                      const struct kind *kind) {
    const char *value = kind->has_dest ? ", &caw_value" : "";
    WRITE("CAW__INLINE int %s_run(caw_coro *caw_head, caw_context *caw_cx) {\n"
          "    struct %s *caw_self = (struct %s *)(void *)caw_head;\n"
          "    unsigned caw_state = caw_self->state;\n    int caw_status;\n",
          kind->name, kind->name, kind->name);
    if (kind->has_dest) {
        const struct type *result = result_type(emitter->arena, wait->type);
        WRITE("    %s%s;\n", SPELL(result, "caw_value"), declaration_zero(result));
    }
    WRITE("    caw_self->state = 1;\n    caw_status = caw_state ? %s(&caw_self->caw_record, "
          "caw_cx%s)\n"
          "        : %s(&caw_self->caw_record, caw_cx%s",
          step_name(emitter, wait, "step"), value, step_name(emitter, wait, "start"), value);
    for (unsigned i = 0; i < wait->type->parameters.count; i++)
        WRITE(", caw_self->%s", kind->arguments[i]);
    WRITE(");\n%s    return caw_status;\n}\n",
          kind->has_dest ? "    if (caw_status == CAW_DONE)\n"
                           "        caw__deliver(&caw_self->dest, &caw_value, sizeof caw_value);\n"
                         : "");
}

static void write_place(struct emitter *emitter, GString *text, const struct kind *kind) {
    const struct type *signature = kind->signature;
    WRITE("CAW__INLINE caw_coro *%s_place(struct %s *caw_self, caw__how caw_how", kind->name,
          kind->name);
    if (kind->has_dest)
        WRITE(", %s", SPELL(result_type(emitter->arena, signature), "*caw_dest"));
    for (unsigned i = 0; i < signature->parameters.count; i++)
        WRITE(", %s",
              SPELL(type_passed(emitter->arena, signature->parameters.at[i]), kind->arguments[i]));
    WRITE(") {\n");
    descriptor_write_place(emitter, text, kind);
    WRITE("    return &caw_self->head;\n}\n");
}

/* One type serves all the arms that make this wait, so a backtrace has their line only if they
 * share one. */
static unsigned place_of(const struct emitter *emitter, const struct function *wait) {
    const struct source *source = emitter->unit->source;
    unsigned at = 0;
    each (call, emitter->function->calls) {
        if (call->callee != wait || call->kind != CALL_DEFERRED || call->cause)
            continue;
        if (at && source_position(source, at).line != source_position(source, call->at).line)
            return emitter->function->at;
        at = call->at;
    }
    return at ? at : emitter->function->at;
}

void primitives_write(struct emitter *emitter, GString *text) {
    each (wait, emitter->function->machine->primitives) {
        struct kind kind = kind_of(emitter, wait);
        WRITE("CAW__BEGIN_MACHINE\n");
        kind.trace = traces_of_call(emitter->traces, wait->name, place_of(emitter, wait));
        write_run(emitter, text, wait, &kind);
        descriptor_write(emitter, text, &kind);
        write_place(emitter, text, &kind);
        WRITE("CAW__END_MACHINE\n");
    }
}
