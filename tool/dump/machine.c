/* The control flow graph, each variable's storage, the layout, and the plan. */
#include "dump/dump.h"

void dump_flow(GString *out, const struct unit *unit, const struct item *item) {
    GHashTable *reads = arena_addresses(unit->arena);
    each (symbol, item->function->symbols)
        each (use, symbol->accesses->uses)
            g_hash_table_insert(reads, use, symbol);
    each (point, item->function->machine->points) {
        const struct symbol *read = g_hash_table_lookup(reads, point);
        DUMP("  %u:", point->index);
        if (read)
            DUMP(" reads %s", read->name);
        if (point->written)
            DUMP(" writes %s", point->written->name);
        if (point->suspension)
            DUMP(" state %u", point->suspension->id);
        DUMP_FLAG(point->is_return, "returns");
        DUMP_FLAG(point->after.count, "->");
        each (next, point->after)
            DUMP(" %u", next->index);
        DUMP("\n");
    }
}

void dump_liveness(GString *out, const struct unit *unit, const struct item *item) {
    static const char *const residences[] = {[RESIDES_ESCAPING] = "escaping",
                                             [RESIDES_AGGREGATE] = "aggregate",
                                             [RESIDES_HIDDEN] = "hidden",
                                             [RESIDES_JUMPED_TO] = "jumped to",
                                             [RESIDES_OFTEN] = "often"};
    each (symbol, item->function->symbols) {
        const struct storage *storage = symbol->storage;
        if (symbol->kind != SYMBOL_VARIABLE)
            continue;
        if (storage->residence)
            DUMP("  %s: resident, %s\n", symbol->name, residences[storage->residence]);
        else
            DUMP("  %s: %s\n", symbol->name,
                 storage->is_stored_once ? "stored once"
                 : storage->is_saved     ? "saved"
                                         : "local");
    }
    each (state, item->function->machine->states) {
        DUMP("  state %u @%u saves:", state->id, source_position(unit->source, state->begin).line);
        each (symbol, state->saved)
            DUMP(" %s", symbol->name);
        DUMP("\n");
    }
}

static void dump_group(GString *out, const struct unit *unit, const struct group *group,
                       int indent) {
    each (field, group->fields)
        DUMP("%*s%s: %s\n", indent, "", field->name, describe_type(unit->arena, field->type));
    each (alternative, group->alternatives) {
        DUMP("%*s%s\n", indent, "", alternative == group->alternatives.at[0] ? "either" : "or");
        dump_group(out, unit, alternative, indent + 2);
    }
}

void dump_layout(GString *out, const struct unit *unit, const struct item *item) {
    dump_group(out, unit, item->function->machine->layout, 2);
}

void dump_plan(GString *out, const struct unit *unit, const struct item *item) {
    const struct plan *plan = item->plan;
    each (type, plan->hoisted)
        DUMP("  hoists %s as %s\n", type->name, plan_hoisted_name(plan, type));
    each (alias, plan->aliases)
        DUMP("  aliases %s as %s\n", alias->meaning, alias->name);
    each (use, plan->entry_uses)
        DUMP("  %s %s\n", use->prototype ? "declares" : "uses",
             entry_name(unit->arena, use->function, use->entry));
    each (call, plan->adapted)
        DUMP("  adapts %s by %s\n", call_name(call),
             (const char *)g_hash_table_lookup(plan->adapter_names, call));
    if (plan->lifts_conditionals)
        DUMP("  lifts its conditionals\n");
}
