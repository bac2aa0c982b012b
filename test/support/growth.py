#!/usr/bin/env python3
"""Checks that output and code grow in step with the source.

Each shape is a program with one thing that is repeated or nested n times. At ten times n, neither
the text that cawait writes nor the code that the compiler makes of it may grow over twelve times.
"""
import argparse
import sys
from pathlib import Path
from typing import Callable

from commands import Workshop

FACTOR, MOST = 10, 12

PRELUDE = """\
#include <cawait.h>
int get(int);
void put(int);
void lend(int *);
static async int wait(int key) { return await caw_sleep(get(key)); }
"""


def times(n: int, pattern: str) -> str:
    """That many lines, in which @ is the line's number."""
    return "".join(pattern.replace("@", str(i)) + "\n" for i in range(1, n + 1))


def function(*parts: str, words: str = "async") -> str:
    return f"{words} int grown(int x) {{\n{''.join(parts)}return x;\n}}\n"


def nest(n: int, opening: str, inside: str, closing: str = "}") -> str:
    return times(n, opening) + inside + "\n" + times(n, closing)


def macros(n: int, body: str) -> str:
    return times(n, f"#define M@ {body}")


def chain(n: int) -> str:
    links = "".join(f"static async int f{i + 1}(int x) {{ return await f{i}(await f{i}(x)); }}\n"
                    for i in range(n))
    return "#define f0 wait\n" + links + function(f"x = await f{n}(x);")


AWAIT = "x += await wait(x);\n"
VARIABLE = "int v@ = get(@);"
SHAPES: dict[str, Callable[[int], str]] = {
    "awaits": lambda n: function(times(n, "x += await wait(@);")),
    "yields": lambda n: function("defer put(x);", times(n, "yield(get(@));"),
                                 words="generator(int)"),
    "variables": lambda n: function(times(n, VARIABLE), AWAIT * 3, times(n, "put(v@);")),
    "variables-over-awaits": lambda n: function(times(n, "int v@ = await wait(@);"),
                                                times(n, "put(v@);")),
    "awaits-in-one-expression": lambda n: function("x +=", times(n, "await wait(@) +"), "0;"),
    "macro-variables": lambda n: macros(n, "put(v@)") + function(
        times(n, VARIABLE), AWAIT * 3, times(n, "M@;")),
    "macro-variables-in-frame": lambda n: macros(n, "lend(&v@)") + function(
        times(n, VARIABLE + " M@;"), AWAIT * 3, times(n, "M@;")),
    "macro-variables-over-awaits": lambda n: macros(n, "(v@ += x)") + function(
        times(n, VARIABLE), times(n, "await wait(M@);"), times(n, "put(M@);")),
    "macro-awaits": lambda n: macros(n, "do { int v = get(@); x += await wait(v) + v; } while (0)")
    + function(times(n, "M@;")),
    "defers": lambda n: function(times(n, "defer put(@); if (get(@)) return @;"), AWAIT),
    "defers-between-awaits": lambda n: function(
        times(n, "if (await wait(@) < 0) return @; defer put(@);")),
    "defers-between-yields": lambda n: function(times(n, "defer put(@); yield(@);"),
                                                words="generator(int)"),
    "awaiting-defers": lambda n: function(times(n, "defer await wait(@);"), AWAIT),
    "awaiting-defers-and-returns": lambda n: function(
        times(n, "defer await wait(@); if (get(@)) return @;")),
    "awaiting-defers-with-variables": lambda n: function(
        times(n, VARIABLE + " defer { await wait(v@); put(v@); } if (get(x)) return @;"), AWAIT),
    "cleanups": lambda n: function(
        times(n, "__attribute__((cleanup(lend))) int v@ = await wait(@);")),
    "depth-of-blocks": lambda n: function(nest(n, "if (await wait(@)) {", AWAIT, "put(@); }")),
    "depth-of-loops": lambda n: function(nest(n, "for (int i@ = get(@); i@--;) {", AWAIT)),
    "depth-of-defers": lambda n: function(
        nest(n, "while (get(@)) { defer await wait(@); if (get(0)) break; if (get(1)) return @;",
             AWAIT)),
    "depth-of-foreach": lambda n: "static generator(int) void g(int x) { yield(get(x)); }\n"
    + function(nest(n, "foreach (int v@, g(@)) { put(v@);", AWAIT)),
    "depth-of-operands": lambda n: function("x =", nest(n, "await wait(", "x", ")"), ";"),
    "depth-of-conditions": lambda n: function(times(n, "if (await wait(@)) put(@); else"), AWAIT),
    "depth-of-calls": chain,
}


def text(workshop: Workshop, cawait: Path, cc: str, source: Path) -> int:
    """Leaves out indentation, which the sources lack and which stops growing at 120 columns."""
    workshop.execute(cawait, source.name, "-o", "grown.out.c")
    return sum(len(line.lstrip()) + 1
               for line in (workshop.directory / "grown.out.c").read_text().splitlines())


def code(workshop: Workshop, cawait: Path, cc: str, source: Path) -> int:
    workshop.execute("env", f"CAWAIT_CC={cc}", cawait, "cc", "-O2", "-c", source, "-o", "grown.o")
    return workshop.text_and_data("grown.o")


MEASURES = {"text": text, "code": code}


def sizes(workshop: Workshop, cawait: Path, cc: str, measure: str, shape: str,
          n: int) -> tuple[int, int]:
    """The bytes at n, and at ten times that."""
    def size(count: int) -> int:
        source = workshop.directory / f"{shape}-{count}.c"
        source.write_text(PRELUDE + SHAPES[shape](count))
        return MEASURES[measure](workshop, cawait, cc, source)

    return size(n), size(FACTOR * n)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cawait", type=Path)
    parser.add_argument("directory", type=Path)
    parser.add_argument("measure", choices=MEASURES)
    parser.add_argument("n", type=int)
    parser.add_argument("shapes", nargs="*", default=SHAPES, help="by default, all")
    arguments = parser.parse_args()
    workshop, failed = Workshop(arguments.directory.absolute()), False
    for shape in arguments.shapes:
        few, many = sizes(workshop, arguments.cawait.absolute(), "gcc", arguments.measure, shape,
                          arguments.n)
        holds = many <= MOST * few
        failed |= not holds
        print(f"{shape}: {few:,} to {many:,} bytes of {arguments.measure},"
              f" {many / few:.1f} times{'' if holds else ', FAILS'}", flush=True)
    return failed


if __name__ == "__main__":
    sys.exit(main())
