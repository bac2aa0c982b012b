// A program that knows nothing of the runtime can load a plug-in that uses it, with any C library.
// RUN: %gcc -DHOST -pthread %s -o %t -ldl
// RUN: %build -O2 -fPIC -c %s -o %t.o
// RUN: %build -shared %t.o -o %t.shared.so && %t %t.shared.so
// RUN: %gcc -shared %t.o %libraries/libcawait.a -pthread %if liburing %{ -luring %} -o %t.static.so
// RUN: %t %t.static.so
#include <stdio.h>

#ifdef HOST
#include <dlfcn.h>
#include <pthread.h>

static void *use(void *path) {
    void *plugin = dlopen(path, RTLD_NOW);
    if (!plugin)
        return dlerror();
    int (*entry)(void) = (int (*)(void))dlsym(plugin, "entry");
    return entry() == 0 && dlclose(plugin) == 0 ? NULL : "the plug-in failed";
}

/* The thread's exit calls into the runtime, after the dlclose. */
int main(int argc, char **argv) {
    pthread_t thread;
    void *failure = "no thread";
    if (pthread_create(&thread, NULL, use, argv[argc - 1]) == 0)
        pthread_join(thread, &failure);
    if (!failure)
        failure = use(argv[argc - 1]);
    return failure && fputs(failure, stderr) >= 0;
}
#else
#include <cawait.h>

/* More stack than musl gives a thread unasked. */
static int count_pages(void) {
    volatile char bytes[1 << 20];
    int count = 0;
    for (size_t i = sizeof bytes; i > 0; i -= 4096)
        count += bytes[i - 1] = 1;
    return count;
}

int entry(void) {
    int pages = 0;
    return caw_run(caw_all(caw_sleep(CAW_MS), caw_offload(NULL, pages = count_pages()))) ||
           pages != 256;
}
#endif
