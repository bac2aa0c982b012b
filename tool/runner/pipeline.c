#include "runner/pipeline.h"

#include "check/check.h"
#include "dump/dump.h"
#include "emit/emit.h"
#include "frame/frame.h"
#include "front/front.h"
#include "lower/lower.h"
#include "plan/plan.h"
#include "runner/watchdog.h"
#include "verify/verify.h"

#include <stdio.h>

struct job {
    const struct pipeline_options *options;
    struct pipeline_result *result;
    struct diagnostics *diagnostics;
};

static void check_item(struct unit *unit, const struct item *item) {
    check_words(unit, item);
    check_conversions(unit, item);
    if (!item->function)
        return;
    check_signature(unit, item->function);
    check_constructs(unit, item->function);
    check_jumps(unit, item->function);
    check_skips(unit, item->function);
    check_pragmas(unit, item->function);
    check_hazards(unit, item->function);
    check_blocking(unit, item->function);
    check_borrows(unit, item->function);
    check_argument_uses(unit, item->function);
}

static void run_flow(struct unit *unit, struct item *item) {
    cfg_build(unit, item->function);
    calls_choose(unit, item->function);
}

static void run_liveness(struct unit *unit, struct item *item) {
    liveness_find(unit, item->function);
    check_stack(unit, item->function);
    check_argument_lives(unit, item->function);
    check_pragma_variables(unit, item->function);
}

static void run_layout(struct unit *unit, struct item *item) {
    layout_plan(unit, item->function);
}

static void run_plan(struct unit *unit, struct item *item) {
    if (item->function)
        lower_regions(unit, item->function);
    plan_item(unit, item);
}

/* Each item goes through all of these before the next begins, since a caller embeds the frames of
 * its callees, which the schedule puts before it. The front end has done the first. */
static const struct pass {
    const char *name;
    bool is_for_coroutines;
    void (*run)(struct unit *, struct item *);
    void (*dump)(GString *, const struct unit *, const struct item *);
} PASSES[] = {
    {"parse", false, NULL, dump_tree},         {"lower", false, lower_item, dump_tree},
    {"flow", true, run_flow, dump_flow},       {"liveness", true, run_liveness, dump_liveness},
    {"layout", true, run_layout, dump_layout}, {"plan", false, run_plan, dump_plan},
};

const char *pipeline_pass_name(size_t index) {
    return index < G_N_ELEMENTS(PASSES) ? PASSES[index].name : NULL;
}

static void dump(const struct pass *pass, const struct unit *unit, const struct item *item) {
    g_autoptr(GString) text = g_string_new(NULL);
    pass->dump(text, unit, item);
    (void)fprintf(stderr, "%s after %s:\n%s", item->function ? item->function->name : "(variable)",
                  pass->name, text->str);
}

static void translate_item(struct unit *unit, struct item *item, const char *dump_after) {
    bool is_coroutine = item->function && item->function->coro_kind;
    unsigned errors = unit->diagnostics->errors;
    for (const struct pass *pass = PASSES; pass < PASSES + G_N_ELEMENTS(PASSES); pass++) {
        if (pass->is_for_coroutines && !is_coroutine)
            continue;
        if (pass->run)
            pass->run(unit, item);
        if (g_strcmp0(pass->name, dump_after) == 0)
            dump(pass, unit, item);
    }
    if (unit->diagnostics->errors != errors)
        return;
    verify_names(unit, item);
    if (is_coroutine)
        verify_storage(unit, item->function);
}

/* -1 if there is none. */
static long long frame_limit(const char *const *warnings) {
    static const char flag[] = "-Wframe-larger-than=";
    long long limit = -1;
    for (; warnings && *warnings; warnings++)
        if (g_str_has_prefix(*warnings, flag))
            limit = g_ascii_strtoll(*warnings + strlen(flag), NULL, 10);
    return limit;
}

static void translate(struct unit *unit, const struct pipeline_options *options,
                      struct pipeline_result *result) {
    const struct diagnostics *diagnostics = unit->diagnostics;
    const item_list schedule = schedule_items(unit);
    check_loans(unit);
    /* What is sound goes on through the passes, so that one run shows every error. */
    each (item, schedule) {
        unsigned errors = diagnostics->errors;
        if (item->node)
            check_item(unit, item);
        if (item->node && item->is_rewritten && diagnostics->errors == errors)
            translate_item(unit, item, options->dump_after);
        if (diagnostics->errors > errors && item->function && item->function->is_adopted)
            diag_fix(unit_error(unit, item->function->at, "so '%s' cannot be adopted",
                                item->function->name),
                     "if it need not wait, give 'cawait adopt' the option '--plain %s'",
                     item->function->name);
    }
    if (diagnostics->errors)
        return;
    plan_unit(unit, schedule);
    result->code = emit_unit(unit, !options->no_line);
    long long limit = frame_limit(options->warnings);
    bool measures = options->wants_header || options->wants_sizes || limit >= 0;
    if (measures && !front_measure(unit, result->code->str, options->flags))
        return;
    each (function, unit->functions)
        if (function->machine && limit >= 0)
            check_frame_size(unit, function, limit);
    if (!options->wants_header)
        return;
    result->header = emit_header(unit);
    emit_frame_checks(unit, result->code);
}

static void run_passes(void *argument) {
    const struct job *job = argument;
    const struct pipeline_options *options = job->options;
    const char *problem = NULL;
    struct source *source = source_load(job->diagnostics->arena, options->path, &problem);
    if (!source) {
        (void)fprintf(stderr, "cawait: error: cannot read '%s': %s\n", options->path, problem);
        job->diagnostics->errors++;
        return;
    }
    struct front_options front = {.flags = options->flags,
                                  .clang = options->clang,
                                  .identity = options->identity,
                                  .omits_system_headers = options->omits_system_headers,
                                  .no_heap = options->no_heap,
                                  .adoption = options->adoption,
                                  .includes = job->result->includes};
    struct unit *unit = job->result->unit = front_read(job->diagnostics, source, &front);
    job->result->uses_cawait = front.uses_cawait;
    if (options->adoption && !options->adoption->survey)
        g_ptr_array_add(job->result->includes, g_strdup(options->adoption->list->path));
    if (unit && !(options->adoption && options->adoption->survey)) {
        unit->obeys.openmp = options->openmp;
        unit->obeys.simd = options->openmp_simd;
        unit->obeys.openacc = options->openacc;
        translate(unit, options, job->result);
    }
    diag_print(job->diagnostics);
}

bool pipeline_run(const struct pipeline_options *options, struct pipeline_result *result) {
    struct arena *arena = arena_new();
    *result = (struct pipeline_result){.includes = g_ptr_array_new_with_free_func(g_free),
                                       .arena = arena};
    struct job job = {
        options, result,
        arena_make(arena, struct diagnostics, .arena = arena, .flags = options->warnings)};
    watchdog_run(options->path, run_passes, &job);
    return !job.diagnostics->errors;
}

void pipeline_result_free(struct pipeline_result *result) {
    if (result->code)
        g_string_free(result->code, TRUE);
    if (result->header)
        g_string_free(result->header, TRUE);
    g_ptr_array_unref(result->includes);
    arena_free(result->arena);
}
