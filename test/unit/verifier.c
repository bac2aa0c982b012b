// REQUIRES: native
// RUN: %gcc -Wall -Wextra -Werror -I %root/test/support %s %rooms %libclang -o %t
// RUN: %t %S/Inputs/planned.c %root/runtime/include 2>&1 | FileCheck %s

/* Plans a sound coroutine, breaks the plan in one way at a time, and has the verifier look. */
#include "check.h"
#include "runner/pipeline.h"
#include "verify/verify.h"

static struct function *sample;

static struct symbol *variable(const char *name) {
    each (symbol, sample->symbols)
        if (g_str_equal(symbol->name, name))
            return symbol;
    abort();
}

static struct storage *storage(const char *name) {
    return (struct storage *)variable(name)->storage;
}

static void share(const struct field *field, const char *with) {
    ((struct field *)field)->group = variable(with)->field->group;
}

// CHECK: 'first' is needed after this suspension, and would not be saved
static void drop_a_save(void) {
    sample->machine->states.at[1]->saved.count--;
}

/* No state of the second block saves it, but f_co_step loads it in any. */
// CHECK: 'second' would share storage
static void overlap_what_a_step_loads(void) {
    share(variable("fixed")->field, "first");
    sample->machine->states.at[2]->saved.count = 0;
}

// CHECK: 'second' would share storage
static void overlap_what_is_pointed_at(void) {
    share(variable("pointed_at")->field, "first");
}

// CHECK: 'leaf_call{{.*}}' would share storage
static void overlap_a_callee(void) {
    share(sample->machine->states.at[2]->callee_frame, "first");
}

// CHECK: 'changing' would be loaded with a stale value
static void store_a_changing_parameter_once(void) {
    storage("changing")->is_stored_once = true;
}

// CHECK: 'pointed_at' would be on the native stack
static void leave_an_address_on_the_stack(void) {
    storage("pointed_at")->residence = RESIDES_NOT;
}

// CHECK: 'first' would be named where it is out of sight
static void save_out_of_scope(void) {
    sample->machine->states.at[2]->saved.at[0] = variable("first");
}

// CHECK: 'pointed_at' would be used where the frame does not hold it
static void narrow_a_scope(void) {
    ((struct extent *)variable("pointed_at")->extent)->scope = variable("second")->extent->scope;
}

// CHECK: this suspension would not copy what it saves
static void leave_out_a_copy(void) {
    struct suspension *state = sample->machine->states.at[1];
    state->own.count = 0;
    state->bundle = sample->machine->dispatch;
}

int main(int count, char **arguments) {
    static void (*const faults[])(void) = {drop_a_save,
                                           overlap_what_a_step_loads,
                                           overlap_what_is_pointed_at,
                                           overlap_a_callee,
                                           store_a_changing_parameter_once,
                                           leave_an_address_on_the_stack,
                                           save_out_of_scope,
                                           narrow_a_scope,
                                           leave_out_a_copy};
    CHECK_EQ(count, 3);
    const struct pipeline_options options = {.path = arguments[1],
                                             .flags = (const char *[]){"-I", arguments[2], NULL}};
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        struct pipeline_result result;
        CHECK(pipeline_run(&options, &result));
        sample = list_last(result.unit->functions);
        faults[i]();
        verify_names(result.unit, sample->item);
        verify_storage(result.unit, sample);
        CHECK(result.unit->diagnostics->errors);
        diag_print(result.unit->diagnostics);
        pipeline_result_free(&result);
    }
}
