// RUN: %expect %s -fopenmp -fopenacc

/* What a pragma or a local label cannot be kept right for. */
#include <cawait.h>

async void lend(void *);
void work(void);

async void suspends(void) {
    // note: the region starts here
#pragma omp parallel
    {
#pragma omp single
        // error: an OpenMP region cannot suspend => before or after the region
        await lend(0);
    }
}

void defers(void) {
    // note: the region starts here
#pragma omp parallel
    {
        // error: an OpenMP region cannot hold a 'defer' => into a plain function
        defer work();
    }
}

async void reduces_inside(void) {
    // note: it is declared here
    int sum = 0;
    await lend(&sum);
    // error: needs 'sum' as a local variable => a block that does not suspend
#pragma omp parallel
    {
#pragma omp for reduction(+ : sum)
        for (int i = 0; i < 4; i++)
            sum += i;
    }
}

async void on_a_device(void) {
    // note: it is declared here
    // note: it is declared here
    int a[4];
    await lend(a);
    // error: needs 'a' as a local variable => into a plain function
#pragma omp target
    a[0] = 1;
    // error: needs 'a' as a local variable => into a plain function
#pragma acc update self(a)
}

async void unknown(void) {
    // note: it is declared here
    int a[4];
    await lend(a);
    // error: needs 'a' as a local variable => into a plain function
#pragma vendor prefetch a
}

async void names_moved_type(void) {
    enum { THREADS = 2 } kept = THREADS;
    await lend(&kept);
    // error: names 'THREADS', which has to move out of the function => at file scope
#pragma omp parallel num_threads(THREADS)
    work();
}

async int number(void);
async int inside_a_statement(void) {
    return await number() +
    // error: this pragma stands inside a statement => in front of the statement
#pragma pop_macro("X")
           await number();
}

#define STEP 1
#pragma push_macro("STEP")
#undef STEP
#define STEP 2
async void step_moves(void) {
    for (int i = 0; i < 4; i += STEP + await number()) {
        // error: a macro is defined or undefined inside a statement => in front of the statement
#pragma pop_macro("STEP")
    }
}

void hidden_label(void) {
    void *target = &&out;
    {
        __label__ out;
        defer work();
        goto out;
    out:
        // error: this may leave a 'defer' for 'out' => a name of its own
        goto *target;
    }
out:;
}

async int reversed(void) {
#pragma scalar_storage_order big-endian
    // error: away from its '#pragma scalar_storage_order' => define it at file scope
    struct word { int value; } word = {1};
#pragma scalar_storage_order default
    await caw_checkpoint();
    return word.value;
}

#define shadow other
#pragma push_macro("shadow")
#undef shadow
async int hidden_again(int other) {
    int shadow = 1;
    // error: this macro hides 'shadow' => rename
#pragma pop_macro("shadow")
    await caw_checkpoint();
#undef shadow
    return shadow + other;
}

async void restored_by_operator(void) {
    for (int i = 0; await caw_checkpoint(); i++) {
        // error: a macro is restored by '_Pragma' => on a line of its own
        _Pragma("pop_macro(\"STEP\")")
    }
}
