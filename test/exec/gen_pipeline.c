// RUN: %build %asan %s -o %t && %virtual %t | diff - %S/Inputs/gen_pipeline.out
// RUN: %build_clang -O2 %s -o %t && %virtual %t | diff - %S/Inputs/gen_pipeline.out

/* A push pipeline: source -> broadcast -> grep -> printer, with no priming. */
#include <stdio.h>
#include <string.h>
#include <cawait.h>

typedef caw_gen(void, const char *) sink;

generator(void, const char *) void printer(const char *tag) {
    defer printf("%s closed\n", tag);
    for (;;) {
        const char *line = yield_recv(const char *);
        printf("%s: %s\n", tag, line);
    }
}

generator(void, const char *) void grep(const char *pattern, sink target) {
    for (;;) {
        const char *line = yield_recv(const char *);
        if (strstr(line, pattern))
            caw_gen_send(target, line, NULL);
    }
}

generator(void, const char *) void broadcast(sink *targets, int n) {
    for (;;) {
        const char *line = yield_recv(const char *);
        for (int i = 0; i < n; i++)
            caw_gen_send(targets[i], line, NULL);
    }
}

int main(void) {
    sink left = caw_new(printer("left")), right = caw_new(printer("right"));
    sink filters[] = {caw_new(grep("disk", left)), caw_new(grep("error", right))};
    sink all = caw_new(broadcast(filters, 2));
    const char *log[] = {"disk ok", "net error", "all quiet", "disk error"};
    for (int i = 0; i < 4; i++)
        caw_gen_send(all, log[i], NULL);
    caw_gen_close(all);
    caw_gen_close(filters[0]);
    caw_gen_close(filters[1]);
    caw_gen_close(left);
    caw_gen_close(right);
}
