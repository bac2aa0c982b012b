"""run_docs.py WORK COMPILER...: builds and runs the programs in the docs.

A page's program is a `c` block that defines main; a `text` block directly after it is its output.
An example is run here unless a test names it, and NAME.out beside it is its output.
"""
import difflib
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Iterator, Optional

from markdown import read_blocks

ROOT = Path(__file__).resolve().parents[2]
# run_recipes.py runs these.
RECIPES = ["adopting.md", "building.md", "bare-metal.md", "ports.md", "webassembly.md"]

Program = tuple[Path, Optional[str]]


def programs_in_pages(work: Path) -> Iterator[Program]:
    for page in [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]:
        for block in [] if page.name in RECIPES else read_blocks(page):
            if block.language == "c" and re.search(r"\bint main\(.*\)\s*\{", block.text):
                source = work / f"{page.stem}-{block.line}.c"
                source.write_text(f'#line {block.line + 1} "{page.name}"\n{block.text}')
                yield source, block.output


def examples_without_tests() -> Iterator[Program]:
    tests = "".join(path.read_text(errors="replace") for path in ROOT.glob("test/**/*")
                    if path.suffix in (".c", ".test", ".py"))
    for source in sorted(ROOT.glob("docs/examples/*.c")):
        if f"examples/{source.name}" not in tests:
            output = source.with_suffix(".out")
            yield source, output.read_text() if output.exists() else None


def passes(source: Path, expected: Optional[str], work: Path, compiler: list[str]) -> bool:
    program = work / source.stem
    if subprocess.run([*compiler, str(source), "-lm", "-o", str(program)]).returncode:
        return False
    run = subprocess.run([program], cwd=work, env={**os.environ, "CAW_CLOCK": "virtual"},
                         stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, timeout=120)
    if expected is not None and run.stdout != expected:
        sys.stdout.writelines(difflib.unified_diff(
            expected.splitlines(True), run.stdout.splitlines(True), "the docs", "the program"))
        return False
    return run.returncode == 0


def main() -> int:
    work, compiler = Path(sys.argv[1]), sys.argv[2:]
    work.mkdir(parents=True, exist_ok=True)
    programs = [*programs_in_pages(work), *examples_without_tests()]
    failures = 0
    for source, expected in programs:
        ok = passes(source, expected, work, compiler)
        print("ok    " if ok else "FAILED", source.name, flush=True)
        failures += not ok
    return 1 if failures or not programs else 0


if __name__ == "__main__":
    sys.exit(main())
