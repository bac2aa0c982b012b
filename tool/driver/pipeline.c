#include "driver/pipeline.h"

#include "check/check.h"
#include "driver/watchdog.h"
#include "emit/emit.h"
#include "frame/frame.h"
#include "front/front.h"
#include "lower/lower.h"
#include "plan/plan.h"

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
    check_jumps(unit, item->function);
    check_skips(unit, item->function);
    check_pragmas(unit, item->function);
    check_hazards(unit, item->function);
    check_blocking(unit, item->function);
    check_borrows(unit, item->function);
}

static void translate_item(struct unit *unit, struct item *item) {
    lower_item(unit, item);
    struct function *function = item->function;
    if (function && function->machine) {
        cfg_build(unit, function);
        liveness_find(unit, function);
        check_stack(unit, function);
        check_pragma_variables(unit, function);
        layout_plan(unit, function);
        layout_verify(unit, function);
    }
    if (function)
        lower_regions(unit, function);
    plan_item(unit, item);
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
    /* What is sound goes on through the passes, so that one run shows every error. */
    each (item, unit->items) {
        unsigned errors = diagnostics->errors;
        if (item->node)
            check_item(unit, item);
        if (item->node && item->is_rewritten && diagnostics->errors == errors)
            translate_item(unit, item);
    }
    if (diagnostics->errors)
        return;
    plan_entries(unit);
    result->code = emit_unit(unit, !options->no_line);
    long long limit = frame_limit(options->warnings);
    bool measures = options->wants_header || options->wants_sizes || limit >= 0;
    if (measures && !front_measure(unit, result->code->str, options->flags))
        return;
    each (function, unit->functions)
        if (function->machine && limit >= 0)
            check_frame_size(unit, function, limit);
    if (options->wants_header)
        result->header = emit_header(unit);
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
                                  .compiler = options->compiler,
                                  .includes = job->result->includes};
    struct unit *unit = job->result->unit = front_read(job->diagnostics, source, &front);
    job->result->uses_cawait = front.uses_cawait;
    if (unit) {
        unit->no_heap = options->no_heap;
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
