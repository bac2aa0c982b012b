#!/usr/bin/python3
"""Random nests of defer, jumps, yield_from, foreach, throw and close, against a simple model.

Erasure cannot see these, since plain C has no such things. Each seed gives one C file of many
generators, and the trace that an interpreter of the same trees predicts. In the model a jump,
a throw or a close is a Python exception, and a block runs its defers in a `finally`.
"""
import argparse
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Generator
from dataclasses import dataclass, field, replace
from pathlib import Path

FUNCTIONS, SCRIPTS, STEPS = 24, 4, 14
Steps = Generator[int, None, None]


@dataclass
class Statement:
    kind: str
    number: int = 0
    body: list["Statement"] = field(default_factory=list)


@dataclass(frozen=True)
class Place:
    """What a statement may do where it stands."""
    function: int
    depth: int = 0
    in_loop: bool = False
    in_defer: bool = False
    labels: tuple[int, ...] = ()


class Jump(Exception):
    def __init__(self, kind: str, number: int = 0) -> None:
        self.kind, self.number = kind, number


class Inventor:
    def __init__(self, seed: int) -> None:
        self.random, self.count = random.Random(seed), 0

    def block(self, place: Place) -> list[Statement]:
        inner = replace(place, depth=place.depth + 1)
        return [self.statement(inner) for _ in range(self.random.randint(1, 4))]

    def statement(self, place: Place) -> Statement:
        self.count += 1
        number = self.count
        kinds = ["log", "log"] + ["break", "continue"] * place.in_loop
        kinds += ["goto"] * bool(place.labels)
        if not place.in_defer:
            kinds += ["yield"] * 3 + ["return"] + ["delegate"] * bool(place.function)
        if place.depth < 4:
            kinds += ["defer"] * 3 + ["loop", "label", "if", "if"]
            kinds += ["catch"] * (not place.in_defer) + ["foreach"] * bool(place.function)
        kind = self.random.choice(kinds)
        if kind in ("delegate", "foreach"):
            number = self.random.randrange(place.function)
        if kind == "goto":
            number = self.random.choice(place.labels)
        inner = {
            "defer": Place(place.function, place.depth, in_defer=True),
            "loop": replace(place, in_loop=True),
            "foreach": replace(place, in_loop=True, depth=place.depth + 1),
            "label": replace(place, labels=(*place.labels, number)),
            "if": place,
            "catch": place,
        }.get(kind)
        statement = Statement(kind, number, self.block(inner) if inner else [])
        is_jump = kind in ("break", "continue", "goto", "return")
        return Statement("if", self.count, [statement]) if is_jump else statement


def code(body: list[Statement], is_async: bool, depth: int = 0) -> str:
    pause = "await pause_once(); " if is_async else ""
    lines = []
    for s in body:
        inner, lap = code(s.body, is_async, depth + 1), f"lap{depth}"
        lines.append({
            "log": f"{pause}note({s.number}, sum = (sum * 3 + 1) % 1000);",
            "yield": f"yield({s.number} + sum);",
            "delegate": f"sum += yield_from(g{s.number}(sum));",
            "defer": f"defer {inner}",
            "loop": f"for (int {lap} = 0; {lap} < 2; {lap}++) {{ sum += {lap}; {inner} }}",
            "foreach": f"{'await_' * is_async}foreach (int {lap}, g{s.number}(sum))"
                       f" {{ sum += {lap} % 7; {inner} }}",
            "label": f"{{ {inner} if (0) goto end{s.number}; end{s.number}:; }}",
            "if": f"if (coin()) {inner}",
            "catch": f"note({s.number}, caw_catch(({{ {inner} }})));",
            "goto": f"goto end{s.number};",
            "return": "return sum % 10;",
        }.get(s.kind, f"{s.kind};"))
    return "{\n" + "\n".join(lines) + "\n}"


class Model:
    def __init__(self, functions: list[list[Statement]]) -> None:
        self.functions = functions
        self.trace: list[str] = []
        self.coins = 0

    def coin(self) -> bool:
        self.coins = (self.coins * 13 + 7) % 101
        return self.coins % 3 == 0

    def call(self, function: int, argument: int) -> Generator[int, None, int]:
        try:
            yield from self.block(self.functions[function], [argument])
        except Jump as jump:
            if jump.kind != "return":
                raise
            return jump.number
        return 1

    def block(self, body: list[Statement], total: list[int]) -> Steps:
        deferred = []
        try:
            for statement in body:
                if statement.kind == "defer":
                    deferred.append(statement.body)
                else:
                    yield from self.statement(statement, total)
        finally:
            for later in reversed(deferred):
                assert not list(self.block(later, total))

    def loop(self, values: Generator[int, None, object], s: Statement, total: list[int]) -> Steps:
        try:
            for value in values:
                total[0] += value % 7
                try:
                    yield from self.block(s.body, total)
                except Jump as jump:
                    if jump.kind == "break":
                        break
                    if jump.kind != "continue":
                        raise
        finally:
            values.close()

    def guarded(self, s: Statement, total: list[int]) -> Steps:
        caught = 0
        try:
            yield from self.block(s.body, total)
        except Jump as jump:
            if s.kind == "catch" and jump.kind == "throw":
                caught = jump.number
            elif (s.kind, jump.kind, jump.number) != ("label", "goto", s.number):
                raise
        if s.kind == "catch":
            self.trace.append(f"{s.number} {caught}")

    def statement(self, s: Statement, total: list[int]) -> Steps:
        if s.kind == "log":
            total[0] = (total[0] * 3 + 1) % 1000
            self.trace.append(f"{s.number} {total[0]}")
        elif s.kind == "yield":
            yield s.number + total[0]
        elif s.kind == "delegate":
            result = yield from self.call(s.number, total[0])
            total[0] += result
        elif s.kind in ("loop", "foreach"):
            laps = (lap for lap in range(2))
            values = laps if s.kind == "loop" else self.call(s.number, total[0])
            yield from self.loop(values, s, total)
        elif s.kind in ("label", "catch"):
            yield from self.guarded(s, total)
        elif s.kind != "if":
            raise Jump(s.kind, total[0] % 10 if s.kind == "return" else s.number)
        elif self.coin():
            yield from self.block(s.body, total)

    def drive(self, function: int, script: str) -> None:
        generator, is_over = self.call(function, 1), False
        for step in script:
            status, value = (-9 if step == "t" else 0), 0
            try:
                if not is_over:
                    value = next(generator) if step == "n" else generator.throw(Jump("throw", -9))
                    status = 1
            except (StopIteration, Jump) as end:
                status, is_over = (-9 if isinstance(end, Jump) else 0), True
            self.trace.append(f"{status} {value}")
        generator.close()


PRELUDE = """
#include <stdio.h>
#include <cawait.h>
static int coins;
static int coin(void) { coins = (coins * 13 + 7) % 101; return coins % 3 == 0; }
static void note(int a, int b) { printf("%d %d\\n", a, b); }
static async void pause_once(void) { static int n; if (n++ % 2) await caw_checkpoint(); }
"""
DRIVERS = {
    False: """static void drive(caw_gen(int) g, const char *script) {
        for (int v; v = 0, *script; script++) {
            int status = *script == 'n' ? caw_gen_next(g, &v) : caw_gen_throw(g, -9, &v);
            note(status, v);
        }
        caw_gen_close(g);
    }""",
    True: """static async void drive(caw_agen(int) g, const char *script) {
        for (int v; v = 0, *script; script++) {
            int status = await caw_agen_next(g, &v);
            note(status, v);
        }
        await caw_agen_close(g);
    }""",
}


def program(seed: int) -> tuple[str, list[str]]:
    """Odd seeds give async generators, which cannot be thrown to but whose defers await."""
    inventor, is_async = Inventor(seed), seed % 2 == 1
    functions = [inventor.block(Place(index)) for index in range(FUNCTIONS)]
    head = "static " + "async " * is_async + "generator(int) int g{}(int sum)"
    text = [PRELUDE, DRIVERS[is_async], *(head.format(i) + ";" for i in range(FUNCTIONS))]
    # The order decides which frames move up the file, and which call of a cycle is not embedded.
    for index in inventor.random.sample(range(FUNCTIONS), FUNCTIONS):
        body = code(functions[index], is_async)
        text.append(f"{head.format(index)} {{ (void)sum; {body} return 1; }}")
    model = Model(functions)
    text.append("async int main(void) { (void)coin;")
    for index in list(range(FUNCTIONS)) * SCRIPTS:
        length = inventor.random.randrange(STEPS)
        script = "".join(inventor.random.choices("nnnn" if is_async else "nnnt", k=length))
        text.append(f'{"await " * is_async}drive(caw_new(g{index}(1)), "{script}");')
        model.drive(index, script)
    return "\n".join([*text, "}\n"]), model.trace


def passes(seed: int, cawait: str, work: Path) -> bool:
    text, expected = program(seed)
    source = work / f"model-{seed}.c"
    source.write_text(text)
    compiler, flags = [("gcc", ["-O0", "-fsanitize=address,undefined"]), ("gcc", ["-O1"]),
                       ("clang-19", ["-O1"])][seed % 3]
    flags += ["-Wall", "-Wextra", "-Werror", "-Wno-lone-defer"]
    subprocess.run([cawait, "cc", *flags, source, "-o", work / "model"],
                   env={**os.environ, "CAWAIT_CC": compiler}, check=True)
    run = subprocess.run([work / "model"], capture_output=True, text=True, timeout=60)
    if run.returncode == 0 and run.stdout.splitlines() == expected:
        return True
    print(f"seed {seed} differs from the model; see it with --show {seed}\n{run.stderr}")
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cawait", default="cawait")
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--show", type=int, metavar="SEED", help="print that seed's program")
    options = parser.parse_args()
    if options.show is not None:
        print(program(options.show)[0])
        return 0
    with tempfile.TemporaryDirectory() as work:
        agreed = sum(passes(seed, options.cawait, Path(work)) for seed in range(options.seeds))
    print(f"{agreed} of {options.seeds} programs agree with the model")
    return 0 if agreed == options.seeds else 1


if __name__ == "__main__":
    sys.exit(main())
