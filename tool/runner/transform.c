#include "runner/transform.h"

#include "host/deps.h"
#include "host/output.h"
#include "host/report.h"
#include "runner/request.h"

#include <string.h>

/* In the order of writing: the code is last, so that it is never newer than a missing header. */
enum { RULE, HEADER, CODE, OUTPUTS };

static bool same_path(const char *one, const char *other) {
    if (!one || !other || g_str_has_prefix(one, "/dev/"))
        return false;
    g_autofree char *first = g_canonicalize_filename(one, NULL);
    g_autofree char *second = g_canonicalize_filename(other, NULL);
    return strcmp(first, second) == 0;
}

static bool check_paths(const struct request *request, const char *const paths[OUTPUTS]) {
    const struct options *options = &request->options;
    if (!paths[RULE] && options_last(options, ROLE_DEPENDENCY_FILE))
        return report_usage("-MF needs -MD");
    if (paths[RULE] && !paths[CODE] && !options_last(options, ROLE_DEPENDENCY_TARGET))
        return report_usage("-MD needs -o or -MT, to name the target of the rule");
    for (int i = 0; i < OUTPUTS; i++) {
        if (!request_may_write(paths[i], request->pipeline.path))
            return false;
        if (same_path(paths[i], paths[(i + 1) % OUTPUTS]))
            return report_usage("'%s' is given for two outputs", paths[i]);
    }
    return true;
}

static bool write_result(const struct request *request, const char *const paths[OUTPUTS],
                         const struct pipeline_result *result) {
    struct output outputs[OUTPUTS];
    size_t count = 0;
    g_autoptr(GString) rule = NULL;
    /* The source may well include the header that is written from it. */
    if (!request_spares_includes(paths[CODE], result) ||
        !request_spares_includes(paths[RULE], result))
        return false;
    if (paths[RULE]) {
        rule = deps_rule(&request->options, request->pipeline.path, result->includes);
        if (!rule)
            return false;
        outputs[count++] = (struct output){paths[RULE], rule};
    }
    if (paths[HEADER])
        outputs[count++] = (struct output){paths[HEADER], result->header};
    outputs[count++] = (struct output){paths[CODE], result->code};
    return output_write_all(outputs, count);
}

static int transform(struct request *request) {
    g_autofree char *rule_path = deps_path(&request->options, request->pipeline.path);
    const char *const paths[OUTPUTS] = {
        [RULE] = rule_path,
        [HEADER] = options_value(&request->options, ROLE_HEADER),
        [CODE] = options_value(&request->options, ROLE_OUTPUT),
    };
    if (!check_paths(request, paths))
        return STATUS_USAGE;
    request->pipeline.wants_header = paths[HEADER];
    request->pipeline.omits_system_headers = !deps_lists_system_headers(&request->options);
    struct pipeline_result result = {0};
    bool ok = pipeline_run(&request->pipeline, &result) && write_result(request, paths, &result);
    pipeline_result_free(&result);
    return ok ? STATUS_OK : STATUS_ERROR;
}

int transform_command(const char *const *argv) {
    struct request request;
    int status = request_read(&request, argv, (const enum role[]){ROLE_INSPECT, ROLE_INPUT});
    if (status == STATUS_OK)
        status = transform(&request);
    request_clear(&request);
    return status;
}
