"""The macros, types and helpers that random functions use. A program gets only those it names.

One text serves as the program and, under -DERASE, as its erased self. There a `defer` is a nested
function that a cleanup attribute calls, so gcc alone decides when it runs. A generator runs to its
end before its loop starts, which cannot be seen, since generators have no effects but their yields.
"""
from datatypes import ARRAYS, LENGTH, STRUCTS, VALUES, Kind, Type, paths
from statements import GLOBALS

MAX_YIELDS = 24  # that any loop takes from a generator

OPENING = """\
#include <alloca.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef ERASE
#define async
#define await
#define RUN(call) (call)
#define SUSPEND() ((void)0)
#define COUNT_BLOCKS() ((void)0)
#else
#include <cawait/keywords.h>
#define RUN(call) drive(caw_new(call))
#define SUSPEND() ((void)await caw_suspend())
#define COUNT_BLOCKS() caw_set_allocator(&(caw_allocator){take_block, give_block, NULL})
#endif"""

ERASED_WORDS = {
    "defer": """\
#define DEFER_AS(n) auto void deferred##n(int *); \\
    int guard##n __attribute__((cleanup(deferred##n))); void deferred##n(int *guard)
#define DEFER_AT(n) DEFER_AS(n)
#define defer DEFER_AT(__COUNTER__)""",
    "generator": f"""\
static struct yields {{ unsigned long item[{MAX_YIELDS}]; int count, at, going; }} *sink;
static void yield(unsigned long v) {{
    if (sink->count < {MAX_YIELDS}) sink->item[sink->count++] = v;
}}
#define generator(type)
#define yield_from(call) call
#define await_foreach foreach
#define foreach(variable, call) \\
    for (struct yields all = {{.going = 1}}, *outer = sink, \\
                       *run = (sink = &all, call, sink = outer); \\
         all.going && all.at < all.count;) \\
        for (variable = (all.going = 0, all.item[all.at++]); !all.going; all.going = 1)""",
}

MACROS = {
    "DEBUG": " 0",
    "MIX": "(a, b) ((a) * 31UL + (b))",
    "BOTH": "(a, b) ((a) && (b))",
    "CHOOSE": "(test, a, b) ((test) ? (a) : (b))",
    "ADD": "(target, amount) ((target) += 1UL * (amount))",
    "PAUSE": "() await maybe_suspend()",
    "FETCH": "(x) _Generic((x), int: await get_int(x), long: await later_int(x), default: 1)",
    "TWICE": "(x) ((x) * 3UL + await get_long(x))",
    "LARGER": "(x) ({ __typeof__(+(x)) own = (x); own > await get_int(5) ? own : 5; })",
    "WHEN": "(test) if (test)",
    "FOREVER": " for (;;)",
    "REPEAT": "(i, count) for (int i = 0; i < (count); i++)",
    "COUNT": "(array) (sizeof(array) / sizeof((array)[0]))",
    "LONGER": f"(extra) ({LENGTH} + ((extra) & 1))",
    "ARRAY": "(type, name, length) type name[length]",
    "TRY": "(buffer) if (setjmp(buffer) == 0)",
    "ALIGNED": "(n) __attribute__((aligned(n)))",
    "CLEANUP": "(function) __attribute__((cleanup(function)))",
}

SUPPORT = {
    "half": "typedef unsigned short half;",
    "trace": "static unsigned long trace, inputs, coins, turn;",
    "note": "static void note(unsigned long v) { trace = (trace + v + 1) * 8191 ^ trace >> 29; }",
    "input": "static long input(void) { return (inputs = inputs * 69069 + 12345) >> 9; }",
    "vary": "static int vary(int n) { return n; } /* so that no compiler folds a length */",
    "cells": f"static const short cells[] = {{{', '.join(map(str, range(3, 40, 3)))}}};",
    "spread": """\
static void spread(void *bytes, unsigned long size) {
    for (unsigned long at = 0; at < size; at++) ((unsigned char *)bytes)[at] = at * 37 + size;
}""",
    "blocks": "static long blocks;",
    "take_block": """\
static void *take_block(void *data, size_t size, size_t align) {
    void *block;
    blocks++;
    return posix_memalign(&block, align < sizeof block ? sizeof block : align, size) ? NULL : block;
}""",
    "give_block": """\
static void give_block(void *data, void *block, size_t size, size_t align) {
    blocks--;
    __builtin_memset(block, 0xa5, size);
    __asm__ volatile("" : : "r"(block) : "memory");
    free(block);
}""",
    "check_alignment": """\
static void check_alignment(void *volatile object, unsigned long alignment) {
    if ((unsigned long)object % alignment) __builtin_trap();
}""",
    "scribble": """\
__attribute__((noinline, no_sanitize("address"))) static void scribble(void) {
    char junk[8192];
    __builtin_memset(junk, 0xa5, sizeof junk);
    __asm__ volatile("" : : "r"(junk) : "memory");
}""",
    "drive": """\
#ifndef ERASE
static void wake(caw_waker *waker) { (void)waker; }
static void drive(caw_coro *coro) {
    caw_waker waker = {wake};
    while (caw_coro_poll(coro, &waker)) scribble();
    caw_coro_free(coro);
}
#endif""",
    "maybe_suspend": """\
static async void maybe_suspend(void) { /* always, never or at random, by turns */
    coins = coins * 69069 + 1;
    if (turn % 3 == 0 || (turn % 3 == 2 && coins >> 16 & 1)) SUSPEND();
}""",
    "next_turn": """\
static int next_turn(const char *name) {
    static long before;
    if (!turn) before = blocks;
    if (++turn <= 9) return 1;
    trace += blocks - before; /* a leak changes the checksum */
    printf("%s %lx\\n", name, trace);
    fflush(stdout);
    return trace = inputs = coins = turn = 0;
}""",
}


def coroutine(name: str, result: str, parameters: str, body: str) -> dict[str, str]:
    """A helper that suspends at each @ and awaits at each $, and a twin that does neither."""
    suspending = body.replace("@", "await maybe_suspend();").replace("$", "await ")
    plain = body.replace("@ ", "").replace("$", "plain_")
    return {name: f"static async {result} {name}({parameters}) {{ {suspending} }}",
            f"plain_{name}": f"static {result} plain_{name}({parameters}) {{ {plain} }}"}


def scalars(whole: Type) -> list[tuple[str, Type]]:
    return [(path.replace("$", str(index)), part) for path, part in paths(whole)
            if not part.members for index in range(LENGTH if "$" in path else 1)]


def maker(made: Type) -> str:
    stores = "".join(
        f" v{path} = n % 128;" if part.kind is Kind.FLOATING else f" v{path} = n * {2 * at + 1};"
        for at, (path, part) in enumerate(scalars(made)))
    return (f"static {made.spelling} make_{made.name}(unsigned long n) "
            f"{{ {made.declare('v')};{stores} return v; }}")


def digester(whole: Type) -> str:
    terms = " + ".join(f"(unsigned long)(v{path} * {'64' if part.kind is Kind.FLOATING else '1'})"
                       f" * {62 * at + 1}" for at, (path, part) in enumerate(scalars(whole)))
    parameter = "const " + whole.declare("v")
    return f"static unsigned long digest_{whole.name}({parameter}) {{ return {terms}; }}"


def helpers() -> tuple[dict[str, str], dict[str, str]]:
    """By name: what goes before the random functions, and what goes after them."""
    before = {word: f"#ifdef ERASE\n{text}\n#endif" for word, text in ERASED_WORDS.items()}
    before |= {name: f"#define {name}{text}" for name, text in MACROS.items()} | SUPPORT
    before |= {v.name: f"static const int {v.name} = {at + 3};" for at, v in enumerate(GLOBALS)}
    after: dict[str, str] = {}
    for whole in STRUCTS:
        members = " ".join(member.declare(name) + ";" for name, member in whole.members)
        before[whole.name] = f"{whole.spelling} {{ {members} }};"
    before |= {f"digest_{whole.name}": digester(whole) for whole in VALUES + ARRAYS}
    for value in VALUES:
        name, spelling = value.name, value.spelling
        before[f"make_{name}"] = maker(value)
        before[f"release_{name}"] = (
            f"static void release_{name}({spelling} *v) {{ note(digest_{name}(*v)); }}")
        before |= coroutine(f"get_{name}", spelling, f"{spelling} v", "@ return v;")
        before |= coroutine(f"locate_{name}", f"{spelling} *", f"{spelling} *v", "@ return v;")
        before |= coroutine(f"exchange_{name}", spelling, f"{spelling} *at, {spelling} v",
                            f"@ {spelling} old = *at; *at = v; @ return old;")
        later = coroutine(f"later_{name}", spelling, f"{spelling} v", "@ return v;")
        before |= {key: text.partition(" {")[0] + ";" for key, text in later.items()}
        after |= later
        before[f"getters_{name}"] = (f"static async {spelling} (*getters_{name}[])({spelling})"
                                     f" = {{get_{name}, later_{name}, plain_get_{name}}};")
    before |= coroutine("sum_shorts", "unsigned long", "const short *cells, unsigned long extra",
                        "@ return digest_shorts(cells) + extra;")
    before |= coroutine("tally_list", "long", "int count, va_list list",
                        "unsigned long sum = 0; "
                        "while (count--) sum = sum * 3 + va_arg(list, long); @ return sum;")
    before |= coroutine("tally_long", "long", "int count, ...",
                        "va_list list; va_start(list, count); long sum = $tally_list(count, list); "
                        "va_end(list); return sum;")
    before |= coroutine("throw_int", "void", "jmp_buf buffer, int depth",
                        "char held[depth + 1]; @ if (!depth) longjmp(buffer, 1); "
                        "$throw_int(buffer, depth - 1); spread(held, sizeof held);")
    return before, after


BEFORE, AFTER = helpers()
