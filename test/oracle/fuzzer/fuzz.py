#!/usr/bin/python3
"""Random coroutines in shapes that Csmith never writes, each compared with its erased self.

A seed gives one C file of 200 functions. Each runs nine times, with its suspensions taken, not
taken and mixed, and with the stack overwritten at each. A function that is refused, does not
compile or gives another checksum is shrunk and kept as a file of its own.
"""
import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from program import FUNCTIONS, Function, Program, callers, invent
from tree import shrink
from trial import Build, Fault, first_fault

Judge = Callable[[Program, list[Build]], Fault | None]

SANITIZE = "-fsanitize=address,undefined -fno-sanitize-recover=all"
# Seeds take these in turn. Optimising and sanitizing cost several times as much as -O0.
ROTA = [Build(compiler, flags)
        for costly in ["-O1", f"-O0 {SANITIZE}", "-O2"]
        for flags in [costly] + ["-O0"] * 6
        for compiler in ["gcc", "clang-19"]]
MAX_FAULTS = 4  # that one seed reports


def isolate(judge: Judge, functions: list[Function], chosen: list[Function],
            fault: Fault) -> tuple[list[Function], Fault]:
    """The fewest functions that fail, as far as the suspect or halving can tell: usually one."""
    if len(chosen) > 1:
        half = len(chosen) // 2
        for part in [[fault.suspect] if fault.suspect else [], chosen[:half], chosen[half:]]:
            if part and (again := judge(Program(functions, part), [fault.build])):
                return isolate(judge, functions, part, again)
    return chosen, fault


def reduce(judge: Judge, functions: list[Function], culprit: Function, fault: Fault) -> Fault:
    """Shrinks it and its callees in place, callers first, since a callee may then drop out."""
    needed = Program(functions, [culprit]).functions

    def still_fails() -> bool:
        nonlocal fault
        again = judge(Program(needed, [culprit]), [fault.build])
        if again and again.resembles(fault):
            fault = again
            return True
        return False

    for function in sorted(needed, key=lambda f: -f.signature.rank):
        if function in Program(needed, [culprit]).functions:
            shrink(function.body, still_fails)
    return fault


def keep(directory: Path, seed: int, program: Program, fault: Fault) -> str:
    names = " ".join(function.name for function in program.chosen)
    summary = f"seed {seed}, {names}: {fault.kind}: {fault.detail}"
    path = directory / f"seed{seed}-{program.chosen[0].name}.c"
    directory.mkdir(parents=True, exist_ok=True)
    path.write_text(f"// {summary}\n// build:  {fault.build} {path.name}\n"
                    f"// erased: gcc -w -DERASE {path.name}\n{program.text}")
    return f"{summary} (kept in {path})"


def try_seed(options: argparse.Namespace, seed: int) -> tuple[int, list[str]]:
    """How many of its functions agree, and a line for each fault."""
    functions, reports = invent(seed), list[str]()
    builds = options.builds or [ROTA[seed % len(ROTA)]]
    # Callees run first, so that a caller is not blamed for their faults.
    chosen = sorted(functions, key=lambda function: function.signature.rank)
    with tempfile.TemporaryDirectory(prefix="fuzz-") as work:
        judge = partial(first_fault, cawait=options.cawait, work=Path(work))
        while chosen and len(reports) < MAX_FAULTS:
            if not (fault := judge(Program(functions, chosen), builds)):
                return len(chosen), reports
            culprits, fault = isolate(judge, functions, chosen, fault)
            affected = callers(functions, Program(functions, culprits).functions)
            chosen = [function for function in chosen if function not in affected]
            if options.shrink and len(culprits) == 1:
                fault = reduce(judge, functions, culprits[0], fault)
            reports.append(keep(options.keep, seed, Program(functions, culprits), fault))
    return 0, reports


def build(text: str) -> Build:
    compiler, _, flags = text.partition(" ")
    return Build(executable(compiler), flags)


def seed_range(text: str) -> range:
    first, last = map(int, text.split(":"))
    if first > last:
        raise ValueError(text)
    return range(first, last + 1)


def executable(name: str) -> str:
    if not (path := shutil.which(name)):
        raise argparse.ArgumentTypeError(f"cannot find an executable '{name}'")
    return os.path.abspath(path)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("seeds", type=seed_range, metavar="FIRST:LAST", help="inclusive")
    add("--cawait", type=executable, default="cawait", metavar="PATH", help="the tool under test")
    add("--jobs", type=int, default=1, metavar="N", help="seeds at a time (1)")
    add("--build", type=build, action="append", dest="builds", metavar="'CC FLAG...'",
        help="build every seed so; may be repeated (one of gcc's and clang's builds, in turn)")
    add("--keep", type=Path, default="fuzz-failures", metavar="DIR", help="(%(default)s)")
    add("--no-shrink", dest="shrink", action="store_false", help="keep failing functions whole")
    options = parser.parse_args()
    agreed, total = 0, len(options.seeds) * FUNCTIONS
    with ProcessPoolExecutor(options.jobs) as pool:
        for count, reports in pool.map(partial(try_seed, options), options.seeds):
            agreed += count
            for report in reports:
                print(report, flush=True)
    print(f"{agreed} of {total} functions agree with their erased selves")
    return 0 if agreed == total else 1


if __name__ == "__main__":
    sys.exit(main())
