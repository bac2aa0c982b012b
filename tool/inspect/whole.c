/* Each file that includes a header has its own copy of the coroutines there. Copies are shown as
 * one if they are alike and call the same coroutines. Those that then still share a name get ids
 * that tell them apart. */
#include "inspect/whole.h"

#include "adopt/adoption.h"
#include "adopt/flows.h"
#include "inspect/builder.h"
#include "inspect/causes.h"
#include "inspect/views.h"

/* A coroutine, or a plain function that calls one, as one file compiles it. */
struct copy {
    struct model_caller *shown;
    const struct unit *unit;
    const struct function *function;
    const char *compiled_in;
    const char *listed_as; /* of a coroutine in an adoption, or NULL */
    struct copy *first;    /* of those that nothing has told from this one */
    const char *key;       /* what is being compared */
};

typedef LIST(struct copy) copy_list;

/* A name under which other files can call a copy: its own, or an alias. */
struct definition {
    struct copy *copy;
    const struct function *function;
};

typedef LIST(struct definition) definition_list;

struct whole {
    struct model *model;
    const struct adoption_list *here; /* empty; it names files from where the command was given */
    const struct adoption_list *list;
    copy_list copies;
    GHashTable *by_function; /* the copy of a coroutine */
    GHashTable *by_name;     /* a copy_list */
    GHashTable *definitions; /* a definition_list for each name */
};

struct whole *whole_new(struct arena *arena, bool is_program, const struct adoption_list *list) {
    return arena_make(arena, struct whole,
                      arena_make(arena, struct model, .arena = arena, .is_program = is_program),
                      list_new(arena, "-"), list, .by_function = arena_addresses(arena),
                      .by_name = arena_names(arena), .definitions = arena_names(arena));
}

/* In a program, a file has one name however it was reached. A distant one has its whole path. */
static const char *name_file(const struct whole *whole, const char *path) {
    g_autofree char *near = g_strcompress(list_name_of_file(whole->here, path));
    g_autofree char *far = g_canonicalize_filename(near, whole->here->directory);
    if (whole->model->is_program)
        path = g_str_has_prefix(near, "../../") ? far : near;
    return listing_text(whole->model->arena, path, strlen(path));
}

static copy_list *copies_named(const struct whole *whole, const char *name) {
    copy_list *copies = g_hash_table_lookup(whole->by_name, name);
    if (!copies) {
        copies = arena_alloc(whole->model->arena, sizeof *copies);
        g_hash_table_insert(whole->by_name, (char *)name, copies);
    }
    return copies;
}

static void add_definition(const struct whole *whole, struct copy *copy,
                           const struct function *function) {
    struct arena *arena = whole->model->arena;
    g_hash_table_insert(whole->by_function, (void *)function, copy);
    if (function->is_static)
        return;
    if (!g_hash_table_contains(whole->definitions, function->name))
        g_hash_table_insert(whole->definitions, (char *)function->name,
                            arena_alloc(arena, sizeof(definition_list)));
    definition_list *definitions = g_hash_table_lookup(whole->definitions, function->name);
    list_add(arena, *definitions, arena_make(arena, struct definition, copy, function));
}

static void add_copy(struct whole *whole, const struct unit *unit, const struct adoption *adoption,
                     struct model_caller *shown) {
    struct arena *arena = whole->model->arena;
    const struct function *function = g_hash_table_lookup(unit->functions_by_name, shown->name);
    shown->file = name_file(whole, source_position(unit->source, function->at).file);
    struct copy *copy = arena_make(arena, struct copy, shown, unit, function,
                                   .compiled_in = list_last(whole->model->files));
    if (shown->coroutine) {
        shown->coroutine->file = shown->file;
        add_definition(whole, copy, function);
        each (alias, function->aliases)
            add_definition(whole, copy, alias);
    } else {
        shown->plain->file = shown->file;
    }
    if (shown->coroutine && adoption)
        copy->listed_as = flows_name(arena, adoption->file, function->name, function->is_static);
    copy_list *namesakes = copies_named(whole, shown->name);
    list_add(arena, *namesakes, copy);
    list_add(arena, whole->copies, copy);
}

bool whole_add(struct whole *whole, const struct unit *unit, const struct adoption *adoption) {
    struct arena *arena = whole->model->arena;
    const struct model *own = model_build(unit);
    /* A database may have several commands for one file, which then come in a row. */
    const char *file = name_file(whole, unit->source->path);
    if (!whole->model->files.count || !g_str_equal(list_last(whole->model->files), file))
        list_add(arena, whole->model->files, file);
    each (coroutine, own->coroutines)
        add_copy(whole, unit, adoption,
                 arena_make(arena, struct model_caller, .name = coroutine->name,
                            .calls = coroutine->calls, .coroutine = coroutine));
    each (function, own->functions)
        add_copy(whole, unit, adoption,
                 arena_make(arena, struct model_caller, .name = function->name,
                            .calls = function->calls, .plain = function));
    return own->coroutines.count || own->functions.count;
}

/* For the call at that index, as a linker would choose. There are several only if the files make
 * several programs. */
static copy_list find_callees(const struct whole *whole, const struct copy *caller,
                              unsigned index) {
    struct arena *arena = whole->model->arena;
    const struct function *callee = caller->function->calls.at[index]->callee;
    copy_list strong = {0}, weak = {0};
    if (!callee)
        return strong;
    struct copy *own = g_hash_table_lookup(whole->by_function, callee);
    if (own && !function_may_be_replaced(callee)) {
        list_add(arena, strong, own);
        return strong;
    }
    const definition_list *definitions =
        callee->is_static ? NULL : g_hash_table_lookup(whole->definitions, callee->name);
    if (!definitions)
        return strong;
    each (definition, *definitions) {
        copy_list *found = function_may_be_replaced(definition->function) ? &weak : &strong;
        list_add(arena, *found, definition->copy);
    }
    return strong.count ? strong : weak;
}

/* Groups the copies by their keys, and counts the groups. */
static unsigned group_copies(const struct whole *whole) {
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
    each (copy, whole->copies) {
        if (!g_hash_table_contains(firsts, copy->key))
            g_hash_table_insert(firsts, (char *)copy->key, copy);
        copy->first = g_hash_table_lookup(firsts, copy->key);
    }
    return g_hash_table_size(firsts);
}

static const char *key_by_looks(const struct whole *whole, struct copy *copy) {
    if (copies_named(whole, copy->shown->name)->count == 1)
        return copy->shown->name;
    struct model alone = {
        .path = "",
        .coroutines = {&copy->shown->coroutine, copy->shown->coroutine != NULL, 1},
        .functions = {&copy->shown->plain, copy->shown->plain != NULL, 1}};
    g_autoptr(GString) json = view_json(&alone);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, json->str, -1);
    return arena_format(whole->model->arena, "#%s", digest);
}

static const char *key_by_callees(const struct whole *whole, const struct copy *copy) {
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%p", (void *)copy->first);
    for (unsigned i = 0; i < copy->shown->calls.count; i++) {
        copy_list callees = find_callees(whole, copy, i);
        g_string_append_c(key, ';');
        each (callee, callees)
            g_string_append_printf(key, " %p", (void *)callee->first);
    }
    return arena_take(whole->model->arena, key);
}

/* Telling two callees apart may tell their callers apart, so this goes on until nothing changes. */
static void merge_copies(const struct whole *whole) {
    each (copy, whole->copies)
        copy->key = key_by_looks(whole, copy);
    for (unsigned before = 0, groups; (groups = group_copies(whole)) != before; before = groups)
        each (copy, whole->copies)
            copy->key = key_by_callees(whole, copy);
}

/* NAME, or else FILE:NAME with the file that defines it or the one that compiles it. A file that is
 * compiled twice, in different ways, needs a number too. */
static const char *choose_id(const struct whole *whole, const struct copy *copy) {
    const struct model_caller *shown = copy->shown;
    unsigned namesakes = 0, in_file = 0, in_unit = 0, number = 0;
    each (other, *copies_named(whole, shown->name)) {
        if (other->first != other)
            continue;
        namesakes++;
        in_file += g_str_equal(other->shown->file, shown->file);
        in_unit += g_str_equal(other->compiled_in, copy->compiled_in);
        number = other == copy ? in_unit : number;
    }
    if (namesakes == 1)
        return shown->name;
    return arena_format(whole->model->arena, number > 1 ? "%s:%s#%u" : "%s:%s",
                        in_file == 1 ? shown->file : copy->compiled_in, shown->name, number);
}

static void link_call(const struct whole *whole, const struct copy *caller, unsigned index) {
    struct arena *arena = whole->model->arena;
    struct model_call *call = caller->shown->calls.at[index];
    copy_list callees = find_callees(whole, caller, index);
    call->caller = caller->shown;
    each (callee, callees) {
        struct model_coroutine *target = callee->first->shown->coroutine;
        if (target->callers.count && list_last(target->callers) == call)
            continue;
        list_add(arena, call->targets, target);
        list_add(arena, target->callers, call);
    }
}

static void add_causes(const struct whole *whole) {
    struct arena *arena = whole->model->arena;
    GHashTable *listed = arena_names(arena);
    each (copy, whole->copies)
        if (copy->listed_as) {
            struct model_coroutine *own = copy->first->shown->coroutine;
            bool is_shared = g_hash_table_contains(listed, copy->listed_as) &&
                             g_hash_table_lookup(listed, copy->listed_as) != own;
            g_hash_table_insert(listed, (char *)copy->listed_as, is_shared ? NULL : own);
        }
    each (copy, whole->copies)
        if (copy->listed_as && copy->first == copy && copy->function->is_adopted)
            causes_add(arena, copy->shown->coroutine, whole->list, copy->listed_as, listed);
}

static void add_to_model(const struct whole *whole, const struct copy *copy, const char *name) {
    struct model *model = whole->model;
    struct model_caller *shown = copy->shown;
    shown->id = choose_id(whole, copy);
    for (unsigned i = 0; i < shown->calls.count; i++)
        link_call(whole, copy, i);
    if (shown->plain) {
        shown->plain->id = shown->id;
        if (!name)
            list_add(model->arena, model->functions, shown->plain);
        return;
    }
    shown->coroutine->id = shown->id;
    if (!name || g_str_equal(name, shown->name) || g_str_equal(name, shown->id) ||
        g_str_equal(name, arena_format(model->arena, "%s:%s", shown->file, shown->name)))
        list_add(model->arena, model->coroutines, shown->coroutine);
}

const struct model *whole_join(struct whole *whole, const char *name) {
    struct model *model = whole->model;
    model->path = model->files.at[0];
    model->is_narrowed = name != NULL;
    merge_copies(whole);
    each (copy, whole->copies) {
        struct model_coroutine *coroutine = copy->first->shown->coroutine;
        if (coroutine && !(coroutine->compiled_in.count &&
                           list_last(coroutine->compiled_in) == copy->compiled_in))
            list_add(model->arena, coroutine->compiled_in, copy->compiled_in);
        if (copy->first == copy)
            add_to_model(whole, copy, name);
    }
    add_causes(whole);
    return model;
}
