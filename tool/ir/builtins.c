#include "ir/builtins.h"

#include "ir/unit.h"

/* Each may have underscores in front. One that C libraries have too may lack "builtin_". */
static const struct {
    const char *name;
    unsigned traits;
    bool is_in_libraries;
} BUILTINS[] = {
    {"constant_p", INSPECTS_OPERAND, false},
    {"object_size", INSPECTS_OPERAND, false},
    {"dynamic_object_size", INSPECTS_OPERAND, false},
    {"classify_type", INSPECTS_OPERAND, false},
    {"assume", INSPECTS_OPERAND, false},
    {"nondeterministic_value", INSPECTS_OPERAND, false},
    {"alloca", GIVES_STACK, true},
    {"alloca_uninitialized", GIVES_STACK, false},
    {"alloca_with_align", GIVES_STACK, false},
    {"alloca_with_align_and_max", GIVES_STACK, false},
    {"alloca_with_align_uninitialized", GIVES_STACK, false},
    {"stack_save", GIVES_STACK, false},
    {"setjmp", RETURNS_TWICE | FILLS_JUMP_BUFFER, true},
    {"setjmpex", RETURNS_TWICE, true},
    {"sigsetjmp", RETURNS_TWICE | FILLS_JUMP_BUFFER, true},
    {"longjmp", JUMPS, true},
    {"siglongjmp", JUMPS, true},
    {"sigsetjmp_cancel", RETURNS_TWICE, true},
    {"getcontext", RETURNS_TWICE, true},
    {"savectx", RETURNS_TWICE, true},
    {"apply_args", NEEDS_OWN_CALLER, false},
    {"eh_return", NEEDS_OWN_CALLER, false},
    {"return", NEEDS_OWN_CALLER, false},
    {"va_start", STARTS_LIST, false},
    {"c23_va_start", STARTS_LIST, false},
    {"va_copy", COPIES_LIST, false},
    {"va_end", ENDS_LIST, false},
    {"ms_va_start", NEEDS_OWN_CALLER, false},
    {"stdarg_start", NEEDS_OWN_CALLER, false},
    {"va_arg_pack", NEEDS_OWN_CALLER, false},
    {"va_arg_pack_len", NEEDS_OWN_CALLER, false},
};

unsigned builtin_traits(const struct node *call) {
    const struct function *function = call_function(call);
    if (!function)
        return 0;
    const char *name = function->name + strspn(function->name, "_");
    bool is_builtin = g_str_has_prefix(function->name, "__builtin_");
    if (is_builtin)
        name += strlen("builtin_");
    /* The C library does not see a __builtin_longjmp, and so neither does the runtime. */
    unsigned unsupported = is_builtin ? FILLS_JUMP_BUFFER : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(BUILTINS); i++)
        if ((is_builtin || BUILTINS[i].is_in_libraries) && g_str_equal(name, BUILTINS[i].name))
            return BUILTINS[i].traits & ~unsupported;
    /* The child of a vfork is gone by the time that its parent goes on. */
    return function->returns_twice && !g_str_equal(name, "vfork") ? RETURNS_TWICE : 0;
}
