"""Builds and runs a program and its erased self, and says how they differ."""
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from program import Function, Program

BUILD_SECONDS, RUN_SECONDS = 300, 10
# These would show that shrinking has bound a name to a variable of another type.
ERASED_FLAGS = ["-DERASE", "-Werror=incompatible-pointer-types", "-Werror=discarded-qualifiers",
                "-Werror=pointer-sign", "-Werror=int-conversion"]


@dataclass(frozen=True)
class Build:
    compiler: str
    flags: str

    def __str__(self) -> str:
        return f"CAWAIT_CC={self.compiler} cawait cc -w {self.flags}"


@dataclass(frozen=True)
class Fault:
    kind: str
    detail: str
    build: Build
    suspect: Function | None

    def resembles(self, other: "Fault") -> bool:
        def gist(fault: Fault) -> tuple[str, str]:
            return fault.kind, re.sub(r"[‘'].*|\b[0-9a-f]+\b|\d+", "", fault.detail)
        return gist(self) == gist(other)


def run(command: list[str], work: Path, seconds: int, **env: str) -> tuple[str, str]:
    """Standard output, and the most telling line of standard error if the command failed."""
    try:
        result = subprocess.run(command, cwd=work, env={**os.environ, **env}, timeout=seconds,
                                capture_output=True, text=True, errors="replace")
    except subprocess.TimeoutExpired as timeout:
        return (timeout.stdout or b"").decode(errors="replace"), f"still running after {seconds} s"
    if result.returncode == 0:
        return result.stdout, ""
    telling = re.search(r"^.*(error:|ERROR:|undefined reference|panic).*", result.stderr, re.M)
    return result.stdout, telling[0] if telling else f"status {result.returncode}"


def first_fault(program: Program, builds: list[Build], cawait: str, work: Path) -> Fault | None:
    def build_fault(kind: str, complaint: str, build: Build) -> Fault:
        line = re.match(r"case\.c:(\d+):", complaint)
        suspect = program.owner_of_line.get(int(line[1])) if line else None
        return Fault(kind, complaint.split("error: ")[-1], build, suspect)

    def running(output: str) -> Function | None:
        finished = output.count("\n")
        return program.chosen[finished] if finished < len(program.chosen) else None

    (work / "case.c").write_text(program.text)
    # This checks the fuzzer too. gcc's ASan breaks parameters that a nested function uses.
    is_sanitized = any("-fsanitize" in build.flags for build in builds)
    sanitize = ["-fsanitize=undefined", "-fno-sanitize-recover=all"] * is_sanitized
    _, complaint = run(["gcc", *ERASED_FLAGS, *sanitize, "case.c", "-o", "erased"], work,
                       BUILD_SECONDS)
    if complaint:
        return build_fault("invalid when erased", complaint, builds[0])
    expected, complaint = run(["./erased"], work, RUN_SECONDS)
    if complaint:
        return Fault("invalid when erased", complaint, builds[0], running(expected))

    for build in builds:
        _, complaint = run([cawait, "cc", "-w", *build.flags.split(), "case.c", "-o", "case"],
                           work, BUILD_SECONDS, CAWAIT_CC=build.compiler)
        if complaint:
            _, refusal = run([cawait, "case.c", "-o", "lowered.c", "-w"], work, BUILD_SECONDS,
                             CAWAIT_CC=build.compiler)
            return build_fault("refused" if refusal else "uncompilable", complaint, build)
        actual, complaint = run(["./case"], work, RUN_SECONDS)
        for function, wanted, got in zip(program.chosen, expected.splitlines(),
                                         actual.splitlines()):
            if wanted != got:
                detail = f"expected {wanted.split()[-1]}, got {got.split()[-1]}"
                return Fault("different", detail, build, function)
        if complaint or actual != expected:
            return Fault("crashed", complaint or "wrong number of lines", build, running(actual))
    return None
