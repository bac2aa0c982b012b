/* Warns when async code calls a function that holds up its loop: one of the C library's that is in
 * the table, or any that is marked caw_blocking. */
#include "check/check.h"

#define OFFLOAD "run it on another thread, with await caw_offload"
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static const struct {
    const char *const *names;
    const char *fix;
} BLOCKING[] = {
    {NAMES("sleep", "usleep", "nanosleep", "clock_nanosleep", "thrd_sleep"), "use await caw_sleep"},
    {NAMES("pause", "sigwait", "sigwaitinfo", "sigsuspend"), "use await caw_signal_wait"},
    {NAMES("pthread_mutex_lock", "pthread_mutex_timedlock", "pthread_rwlock_rdlock",
           "pthread_rwlock_wrlock", "mtx_lock", "mtx_timedlock"),
     "use await caw_mutex_lock, but a caw_mutex is for the tasks of one loop; a lock that threads "
     "share must stay, so hold it briefly and silence this with '#pragma GCC diagnostic'"},
    {NAMES("pthread_cond_wait", "pthread_cond_timedwait", "cnd_wait", "cnd_timedwait"),
     "use await caw_cond_wait within one loop, or a future between threads"},
    {NAMES("sem_wait", "sem_timedwait"),
     "use await caw_semaphore_acquire within one loop, or a future between threads"},
    {NAMES("system"), "use caw_process_start and await caw_process_wait"},
    {NAMES("pclose"), "use await caw_process_wait"},
    {NAMES("getaddrinfo", "gethostbyname", "gethostbyname2", "gethostbyname_r"),
     "use await caw_resolve"},
    {NAMES("getchar", "scanf"), "use await caw_read"},
    {NAMES("fsync", "fdatasync"), "use await caw_fsync"},
    {NAMES("sync", "syncfs", "sync_file_range", "msync", "tcdrain", "pthread_join", "thrd_join",
           "pthread_barrier_wait", "getnameinfo", "gethostbyaddr"),
     OFFLOAD},
};

/* NULL if it is not known to block. A definition in this file is not the C library's. */
static const char *fix_for(const struct function *callee) {
    for (size_t i = 0; !callee->item && i < G_N_ELEMENTS(BLOCKING); i++)
        if (g_strv_contains(BLOCKING[i].names, callee->name))
            return BLOCKING[i].fix;
    return callee->is_blocking ? OFFLOAD : NULL;
}

static void visit(struct unit *unit, const struct node *node) {
    if (node_is_unevaluated(node))
        return;
    const struct function *callee = node->kind == N_CALL ? call_function(node) : NULL;
    const char *fix = callee && !callee->coro_kind ? fix_for(callee) : NULL;
    if (fix)
        diag_fix(unit_warning(unit, WARNING_BLOCKING_CALL, node->begin,
                              "'%s' blocks the thread, and every task on it", callee->name),
                 "%s", fix);
    each_kid (kid, node)
        visit(unit, kid);
}

void check_blocking(struct unit *unit, const struct function *function) {
    if (function->coro_kind && function->coro_kind->is_async && !function->is_adopted)
        visit(unit, function->body);
}
