/* Warnings about async code that holds up its loop. */
#include "check/check.h"

static const struct {
    const char *name, *instead;
} BLOCKING[] = {
    {"sleep", "await caw_sleep"},
    {"usleep", "await caw_sleep"},
    {"nanosleep", "await caw_sleep"},
    {"clock_nanosleep", "await caw_sleep"},
    {"thrd_sleep", "await caw_sleep"},
    {"pause", "await caw_signal_wait"},
    {"sigwait", "await caw_signal_wait"},
    {"sigsuspend", "await caw_signal_wait"},
    {"pthread_mutex_lock", "await caw_mutex_lock"},
    {"pthread_rwlock_rdlock", "await caw_mutex_lock"},
    {"pthread_rwlock_wrlock", "await caw_mutex_lock"},
    {"mtx_lock", "await caw_mutex_lock"},
    {"pthread_cond_wait", "await caw_cond_wait"},
    {"pthread_cond_timedwait", "await caw_cond_wait"},
    {"cnd_wait", "await caw_cond_wait"},
    {"sem_wait", "await caw_semaphore_acquire"},
    {"pthread_join", "await caw_offload"},
    {"thrd_join", "await caw_offload"},
    {"pthread_barrier_wait", "await caw_offload"},
    {"system", "caw_process_start and await caw_process_wait"},
    {"pclose", "await caw_process_wait"},
    {"getaddrinfo", "await caw_resolve"},
    {"gethostbyname", "await caw_resolve"},
    {"getnameinfo", "await caw_offload"},
    {"getchar", "await caw_read"},
    {"scanf", "await caw_read"},
};

static void check_blocking(struct unit *unit, const struct node *call) {
    const struct function *callee = call_function(call);
    if (!callee || callee->flavor || callee->item)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(BLOCKING); i++)
        if (g_str_equal(callee->name, BLOCKING[i].name))
            diag_fix(unit_warning(unit, "blocking-call", call->begin,
                                  "'%s' blocks the thread, and every task on it", callee->name),
                     "use %s", BLOCKING[i].instead);
}

/* What a stretch of code does that bears on whether a loop around it can end. */
struct conduct {
    bool may_leave, drops_result, uses_result;
};

static bool ends_program(const struct node *call) {
    static const char *const names[] = {"exit",       "_exit",        "_Exit",
                                        "quick_exit", "abort",        "longjmp",
                                        "siglongjmp", "pthread_exit", NULL};
    return g_strv_contains(names, call_name(call));
}

static struct conduct visit(struct unit *unit, const struct node *node, bool is_dropped) {
    struct conduct conduct = {0};
    if (node_is_unevaluated(node))
        return conduct;
    each_kid (kid, node) {
        struct conduct inner = visit(unit, kid, node->kind == N_EXPRESSION);
        conduct.may_leave |= inner.may_leave;
        conduct.drops_result |= inner.drops_result;
        conduct.uses_result |= inner.uses_result;
    }
    if (node->kind == N_CALL)
        check_blocking(unit, node);
    if (node->kind == N_AWAIT && node->type->kind != TYPE_VOID)
        *(is_dropped ? &conduct.drops_result : &conduct.uses_result) = true;
    conduct.may_leave |= node->kind == N_RETURN || node->kind == N_GOTO ||
                         node->kind == N_COMPUTED_GOTO || node->kind == N_YIELD ||
                         node->kind == N_YIELD_FROM || (node->kind == N_CALL && ends_program(node));
    if (node_is_loop(node) && node_is_endless(node) && !node->loop->has_break &&
        conduct.drops_result && !conduct.may_leave && !conduct.uses_result)
        diag_fix(
            unit_warning(unit, "uncancellable-loop", node->begin,
                         "this loop drops the result of every wait, so it can never be cancelled"),
            "leave it when a wait fails, as in 'while (await caw_sleep(t) == 0)'");
    return conduct;
}

void check_hazards(struct unit *unit, const struct function *function) {
    if (function->flavor && function->flavor->is_async)
        visit(unit, function->body, false);
}
