#include "runner/inspect.h"

#include "host/output.h"
#include "host/process.h"
#include "host/report.h"
#include "host/scratch.h"
#include "inspect/views.h"
#include "runner/request.h"

#include <unistd.h>

static const char *const formats[] = {"text", "json", "dot", "html", NULL};

static const char *value_of(const struct request *request, const char *name) {
    const struct argument *argument = options_named(&request->options, name);
    return argument ? argument->value : NULL;
}

static bool wants_colour(const char *path) {
    const char *refusal = g_getenv("NO_COLOR");
    return (!path || g_str_equal(path, "-")) && isatty(STDOUT_FILENO) && !(refusal && *refusal) &&
           g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static GString *make_page(const struct model *model) {
    g_autofree char *dot = g_find_program_in_path("dot");
    if (!dot) {
        report_error("--format=html needs Graphviz to lay out the diagrams, and there is no 'dot' "
                     "on PATH; install the package 'graphviz', or choose another format");
        return NULL;
    }
    process_postpone_signals();
    struct streams streams = {.in = scratch_path("graphs"), .out = scratch_path("layout")};
    g_autoptr(GString) request = view_html_request(model);
    bool ran = output_write(streams.in, request) &&
               process_run((const char *[]){dot, "-Tplain", NULL}, streams) == STATUS_OK;
    g_autoptr(GString) layout = ran ? output_read(streams.out) : NULL;
    scratch_remove();
    process_deliver_signals();
    GString *page = layout ? view_html(model, layout->str) : NULL;
    if (!page)
        report_error("Graphviz ('%s') did not lay out the diagrams", dot);
    return page;
}

static GString *render(const struct model *model, const char *format, const char *path) {
    if (g_str_equal(format, "text"))
        return view_text(model, wants_colour(path));
    if (g_str_equal(format, "json"))
        return view_json(model);
    return g_str_equal(format, "dot") ? view_dot(model) : make_page(model);
}

static bool show(const struct request *request, const struct pipeline_result *result,
                 const char *format, const char *path) {
    const char *name = value_of(request, "--function");
    const struct model *model = model_build(result->unit, name);
    if (name && !model->coroutines.count)
        return report_error("'%s' defines no coroutine called '%s'", request->pipeline.path, name);
    g_autoptr(GString) text = render(model, format, path);
    return text && output_write(path, text);
}

static int inspect(struct request *request) {
    const char *path = options_value(&request->options, ROLE_OUTPUT);
    const char *format = value_of(request, "--format");
    format = format ? format : formats[0];
    if (!g_strv_contains(formats, format)) {
        report_usage("unknown format '%s': there are text, json, dot and html", format);
        return STATUS_USAGE;
    }
    if (!request_may_write(request, path))
        return STATUS_USAGE;
    request->pipeline.wants_sizes = true;
    struct pipeline_result result = {0};
    bool ok = pipeline_run(&request->pipeline, &result) && show(request, &result, format, path);
    pipeline_result_free(&result);
    return ok ? STATUS_OK : STATUS_ERROR;
}

int inspect_command(const char *const *argv) {
    struct request request;
    int status = request_read(
        &request, argv,
        (const enum role[]){ROLE_HEADER, ROLE_DEPENDENCIES, ROLE_DEPENDENCY_FILE, ROLE_INPUT});
    if (status == STATUS_OK)
        status = inspect(&request);
    request_clear(&request);
    return status;
}
