// RUN: %build %asan %s -o %t && %virtual %t | diff - %S/Inputs/gen_scheduler.out
// RUN: %build_clang -O2 %s -o %t && %virtual %t | diff - %S/Inputs/gen_scheduler.out

/* A user's own scheduler over send: tasks yield system calls. Then two million tasks. */
#include <stdio.h>
#include <stdlib.h>
#include <cawait.h>

enum call { PASS, GET_TID };
typedef caw_gen(enum call, long) process;
struct task {
    process body;
    long tid, reply;
};

static long long tid_sum;

generator(enum call, long) void worker(const char *name) {
    long tid = yield_recv(long, GET_TID);
    tid_sum += tid;
    if (name)
        printf("%s is task %ld\n", name, tid);
    yield(PASS);
    if (name)
        printf("%s ends\n", name);
}

static void schedule(struct task *ready, long n) {
    while (n > 0) {
        long kept = 0;
        for (long i = 0; i < n; i++) {
            struct task t = ready[i];
            enum call call;
            if (!caw_gen_send(t.body, t.reply, &call)) {
                caw_gen_close(t.body);
                continue;
            }
            t.reply = call == GET_TID ? t.tid : 0;
            ready[kept++] = t;
        }
        n = kept;
    }
}

int main(void) {
    struct task two[] = {{caw_new(worker("foo")), 1, 0}, {caw_new(worker("bar")), 2, 0}};
    schedule(two, 2);

    long n = 2000000;
    struct task *many = malloc(n * sizeof *many);
    for (long i = 0; i < n; i++)
        many[i] = (struct task){caw_new(worker(NULL)), i + 1, 0};
    tid_sum = 0;
    schedule(many, n);
    free(many);
    printf("%lld\n", tid_sum);
}
