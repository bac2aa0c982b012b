"""sizes.py CAWAIT COMPILER PATH...: holds inspect's JSON against the compiler's own layout.

Each C file under the paths is translated, and gets a _Static_assert for every size and offset that
the JSON gives. The rest of the JSON has to agree with itself.
"""
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Iterator

ROOT = Path(__file__).resolve().parents[3]
DEFINES_COROUTINE = re.compile(r"^(?=\w).*\b(caw_)?(async |generator\()", re.M)
# These are wrong on purpose, or need an adoption, another target or other people's sources.
LEFT_OUT = ["test/diag", "test/adopt", "test/slow/adopt", "test/slow/cross", "test/bench/real",
            "test/inspect/Inputs/program", "docs/examples/promises"]
GLIB = subprocess.check_output(["pkg-config", "--cflags", "glib-2.0"], text=True).split()
# A cross compiler borrows the configuration headers of libraries that are not installed for it.
MULTIARCH = subprocess.check_output(["gcc", "-print-multiarch"], text=True).strip()


def flags_for(path: Path) -> list[str]:
    commands = "".join(re.findall(r"RUN:.*", path.read_text(errors="replace"))[:1])
    directories = [path.parent, path.parent / "Inputs", ROOT / "test/support", ROOT / "runtime"]
    return ["-w", *re.findall(r"(?<= )-(?:std=|D)[\w=]+", commands), *GLIB,
            *(f"-I{directory}" for directory in directories), f"-idirafter/usr/include/{MULTIARCH}"]


def assertions(coroutine: Any) -> Iterator[str]:
    whole = f"struct {coroutine['name']}_co"
    yield f"sizeof({whole}) == {coroutine['frame_size']}"
    yield f"__alignof__({whole}) == {coroutine['frame_align']}"
    yield f"sizeof({whole}_frame) == {coroutine['embedded_size']}"
    for field in coroutine["header"] + coroutine["fields"]:
        yield f"offsetof({whole}, {field['member']}) == {field['offset']}"
        yield f"sizeof((({whole} *)0)->{field['member']}) == {field['size']}"


def span(part: Any) -> range:
    return range(part["offset"], part["offset"] + part["size"])


def check_consistency(coroutine: Any) -> None:
    name, fields = coroutine["name"], {field["name"]: field for field in coroutine["fields"]}
    used = {byte for part in coroutine["header"] + coroutine["fields"] for byte in span(part)}
    padding = [byte for gap in coroutine["padding"] for byte in span(gap)]
    assert sorted([*used, *padding]) == list(range(coroutine["frame_size"])), f"{name}: padding"
    for state in coroutine["states"]:
        live = sorted((span(fields[key]) for key in state["live"] if fields[key]["size"]),
                      key=lambda bytes_: bytes_.start)
        assert all(a.stop <= b.start for a, b in zip(live, live[1:])), (
            f"{name}: fields that are live in state {state['id']} overlap")


def check(cawait: str, compiler: str, path: Path) -> tuple[int, int]:
    flags = flags_for(path)
    if "-std=c23" in flags:  # which gcc knows only from version 14
        target = subprocess.check_output([compiler, "-dumpmachine"], text=True).strip()
        compiler, flags = "clang-19", [f"--target={target}", *flags]
    request = [str(path), "--compiler", compiler, *flags]
    report = json.loads(subprocess.check_output([cawait, "inspect", "--format=json", *request]))
    facts = [fact for coroutine in report["coroutines"] for fact in assertions(coroutine)]
    code = subprocess.check_output([cawait, *request])
    code += b"\n#undef head\n#undef dest\n#undef frame\n#undef result"  # a test may define them
    code += "".join(f'\n_Static_assert({fact}, "{fact}");' for fact in facts).encode()
    subprocess.run([compiler, "-fsyntax-only", *flags, f"-I{ROOT}/runtime/include", "-xc", "-"],
                   input=code, check=True)
    for coroutine in report["coroutines"]:
        check_consistency(coroutine)
    return len(report["coroutines"]), len(facts)


def sources(paths: list[str]) -> Iterator[Path]:
    """Leaves out what is several files in one, too."""
    for path in map(Path, paths):
        for source in sorted(path.rglob("*.c")) if path.is_dir() else [path]:
            text = source.read_text(errors="replace")
            if (DEFINES_COROUTINE.search(text) and "\n//--- " not in text
                    and not any(source.is_relative_to(ROOT / place) for place in LEFT_OUT)):
                yield source


def main() -> int:
    cawait, compiler, *paths = sys.argv[1:]
    with ThreadPoolExecutor(2) as pool:
        jobs = {path: pool.submit(check, cawait, compiler, path) for path in sources(paths)}
    failed = {path: job.exception() for path, job in jobs.items() if job.exception()}
    counts = [job.result() for path, job in jobs.items() if path not in failed]
    for path, error in failed.items():
        print(f"FAILED {path}: {error}")
    coroutines = sum(count for count, _ in counts)
    print(f"{compiler}: {sum(facts for _, facts in counts)} sizes and offsets agree, "
          f"of {coroutines} coroutines in {len(counts)} files")
    return 1 if failed or not coroutines else 0


if __name__ == "__main__":
    sys.exit(main())
