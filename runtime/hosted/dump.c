/* The tree of tasks with their async backtraces, and the reports that print them. */
#define _DEFAULT_SOURCE

#include "hosted.h"

#if CAW__HOSTED
#if CAW__WASI /* which has one thread, and no locks on files */
#define flockfile(file) ((void)0)
#define funlockfile(file) ((void)0)
#elif CAW__WINDOWS
#define flockfile _lock_file
#define funlockfile _unlock_file
#endif

#include <string.h>

enum { MOST_FRAMES = 40, DEEPEST_INDENT = 40 };

struct backtrace {
    FILE *out; /* NULL if only the digest is wanted */
    int indent;
    size_t frames;
    uint64_t digest;
    struct caw__place place;
    bool has_place;
};

static int indent_of(size_t depth) {
    return 2 * (depth < DEEPEST_INDENT ? (int)depth : DEEPEST_INDENT);
}

/* NULL while it is running, and once it has finished. */
static const caw_coro *suspended_leaf(const caw_coro *root) {
    if (!(root->host_flags & CAW__TASK))
        return root->link;
    return root == running_root() || root->flags & CAW__FINISHED ? NULL : leaf_of(task_of(root));
}

static bool has_started(const caw_coro *root) {
    const void *state = (const char *)root + root->type->frame_offset;
    return suspended_leaf(root) != root || *(const unsigned *)state;
}

static void print_chain(struct backtrace *backtrace, const caw_coro *root);

/* Prints what is embedded in a bare frame, and then the frame itself. */
static void print_frame(struct backtrace *backtrace, const struct caw__traces *table,
                        uint32_t trace, const char *frame) {
    if (!table)
        return;
    unsigned state = *(const unsigned *)(const void *)frame;
    const struct caw__site *site = &table->sites[trace + state];
    if (state && site->callee == CAW__IN_GENERATOR)
        print_chain(
            backtrace,
            ((const struct caw__agen_run_co_wait *)(const void *)(frame + site->offset))->gen);
    else if (state && site->callee != CAW__NOT_EMBEDDED)
        print_frame(backtrace, table, site->callee, frame + site->offset);
    const char *function = caw__traced_name(table, trace), *file = caw__traced_file(table, trace);
    backtrace->digest = mix(backtrace->digest, (uintptr_t)site);
    if (!backtrace->has_place)
        backtrace->place = (struct caw__place){function, file, (unsigned)site->line};
    backtrace->has_place |= strncmp(function, "caw_", 4) != 0 && strncmp(file, "runtime/", 8) != 0;
    if (++backtrace->frames <= MOST_FRAMES && backtrace->out)
        (void)fprintf(backtrace->out, "%*sat %s (%s:%u)\n", backtrace->indent, "", function, file,
                      (unsigned)site->line);
}

static void print_chain(struct backtrace *backtrace, const caw_coro *root) {
    for (const caw_coro *coro = suspended_leaf(root); coro; coro = coro == root ? NULL : coro->link)
        print_frame(backtrace, coro->type->traces, coro->type->trace,
                    (const char *)coro + coro->type->frame_offset);
}

/* The frames of a running or finished task do not say where it is. */
static void print_backtrace(const caw_coro *root, int indent, FILE *out) {
    struct backtrace backtrace = {.out = out, .indent = indent};
    const struct caw__type *type = root->type;
    if (suspended_leaf(root))
        print_chain(&backtrace, root);
    else if (type->traces)
        (void)fprintf(out, "%*sin %s (%s)\n", indent, "",
                      caw__traced_name(type->traces, type->trace),
                      caw__traced_file(type->traces, type->trace));
    if (backtrace.frames > MOST_FRAMES)
        (void)fprintf(out, "%*s... and %zu more\n", indent, "", backtrace.frames - MOST_FRAMES);
}

static void print_state(const caw_task *task, const caw_coro *root, FILE *out) {
    const caw_wait *wait = wait_of(task);
    if (root->flags & CAW__FINISHED) {
        (void)fputs("has ended", out);
    } else if (wait) {
        (void)fputs("waits for ", out);
        caw__describe_wait(wait, out);
    } else {
        (void)fputs(!suspended_leaf(root) ? "is running"
                    : has_started(root)   ? "is ready"
                                          : "has not started",
                    out);
    }
}

struct caw__place caw__place_of(const caw_coro *root) {
    struct backtrace backtrace = {.place = {"?", "?", 0}};
    print_chain(&backtrace, root);
    return backtrace.place;
}

static const caw_coro *frames_of(const caw_task *task) {
    return is_polled_task(task) ? caw__polled_task_coro(this_loop(), task) : &task->root;
}

uint64_t caw__digest_task(const caw_task *task) {
    const caw_coro *root = frames_of(task);
    const caw_wait *wait = wait_of(task);
    if (!root || !suspended_leaf(root))
        return (uintptr_t)task;
    struct backtrace backtrace = {.digest = mix((uintptr_t)root->type, task_is_cancelled(task))};
    print_chain(&backtrace, root);
    uint64_t digest = mix(backtrace.digest, wait ? (uintptr_t)wait->type : 0);
    for (const char *name = caw__task_name(task); name && *name; name++)
        digest = mix(digest, (unsigned char)*name);
    /* Who waits for which mutex is what explains a deadlock. */
    if (wait && wait->type->describe == caw__describe_mutex)
        digest = mix(digest, (uintptr_t)caw_container_of(wait, caw_waiter, wait)->queue);
    return digest;
}

void caw__print_task(caw_task *task, size_t depth, size_t count, FILE *out) {
    const struct caw__loop *loop = this_loop();
    const caw_coro *root = frames_of(task);
    if (!root) {
        if (region_of(task)->owner == task)
            (void)fputs("groups of generators whose first task has ended\n", out);
        return;
    }
    (void)fprintf(out, "%*s", indent_of(depth), "");
    caw_task_print(task, out);
    if (count > 1)
        (void)fprintf(out, " (one of %zu alike)", count);
    (void)fprintf(out, "%s%s%s ", task == loop->main ? " (main)" : "",
                  is_polled_task(task) ? " (polled)" : "",
                  task_is_cancelled(task) ? " (cancelled)" : "");
    print_state(task, root, out);
    (void)fputc('\n', out);
    print_backtrace(root, indent_of(depth) + 4, out);
}

void caw__print_group(caw_group *group, size_t depth, void *out) {
    (void)fprintf(out, "%*sgroup %p", indent_of(depth), "", (void *)group);
    if (group->limit != SIZE_MAX)
        (void)fprintf(out, " (limit %zu)", group->limit);
    (void)fputs(group->region.cancelled ? " (cancelled)\n" : "\n", out);
}

void caw_dump_tasks(FILE *out) {
    struct caw__loop *loop = loop_or_null();
    if (!loop) {
        (void)fputs("no loop is running on this thread\n", out);
        return;
    }
    flockfile(out);
    (void)fprintf(out, "loop %u\n", hosted_of(loop)->number);
    caw__print_outline(loop, out);
    funlockfile(out);
}

void caw__report_tasks(const char *reason) {
    flockfile(stderr);
    (void)fprintf(stderr, "cawait: %s\n", reason);
    caw_dump_tasks(stderr);
    funlockfile(stderr);
}

void caw__report_suspect(caw_task *task) {
    flockfile(stderr);
    (void)fputs("cawait: a task is ignoring cancellation: thousands of its waits in a row have "
                "given -ECANCELED\n",
                stderr);
    caw__print_task(task, 0, 1, stderr);
    funlockfile(stderr);
}

static void report_slow_task(caw_task *task, caw_ns held) {
    flockfile(stderr);
    (void)fprintf(stderr, "cawait: a task held the loop for %.1f ms before this point\n",
                  (double)held / CAW_MS);
    caw__print_task(task, 0, 1, stderr);
    funlockfile(stderr);
}

int caw__drive_timed(struct caw__loop *loop, caw_coro *root, caw_context *context) {
    caw_ns began = caw_port_now();
    int status = drive_task(root, context);
    caw_ns held = caw_port_now() - began;
    caw__here.root = NULL; /* so that its frames are read */
    if (held >= hosted_of(loop)->slow_task_limit)
        report_slow_task(task_of(root), held);
    return status;
}
#endif
