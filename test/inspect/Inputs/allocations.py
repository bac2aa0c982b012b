"""allocations.py CAWAIT DIRECTORY: holds the report's calls against what --no-heap refuses."""
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, Iterator

from sizes import DEFINES_COROUTINE, flags_for

REFUSAL = re.compile(r":(\d+):\d+: error: '(.*)' needs a frame from the heap, since (.*), but")
# Taking a coroutine's address is refused too, but it is no call.
NO_CALL = "it is used as a pointer"
# With no heap to turn to, such a frame is embedded after all.
AVOIDABLE = ("its frame is too large to hold for a combinator",
             "it is defined later, and its frame is too large for the stack")


def run(path: Path, *arguments: str) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([sys.argv[1], *arguments, path, *flags_for(path)], capture_output=True,
                          text=True, errors="replace")


def programs(directory: Path) -> Iterator[tuple[Path, bool]]:
    """Each file, and whether it has to translate: a part of a test may be wrong on purpose."""
    for path in sorted(directory.rglob("*")):
        text = path.read_text(errors="replace") if path.suffix in (".c", ".test") else ""
        _, *parts = re.split(r"^(?://|#)--- (\S+)\n", text, flags=re.MULTILINE)
        files = {Path(path.name, name): body for name, body in zip(parts[::2], parts[1::2])}
        for part, body in files.items():
            part.parent.mkdir(parents=True, exist_ok=True)
            part.write_text(body)
        for source, body in (files or {path: text}).items():
            if source.suffix == ".c" and DEFINES_COROUTINE.search(body):
                yield source, not files


def compare(path: Path, report: Any) -> tuple[int, bool]:
    calls = {(call["line"], call["callee"], call["reason"])
             for caller in report["coroutines"] + report["functions"]
             for call in caller["calls"] if not call["embedded"]}
    messages = run(path, "--no-heap", "-o", "/dev/null").stderr
    errors = [(int(line), name, reason) for line, name, reason in REFUSAL.findall(messages)]
    last = errors[-1][0] if "more are not shown" in messages else sys.maxsize
    unreported = [error for error in errors if error not in calls and error[2] != NO_CALL]
    unrefused = [call for call in calls - {*errors} if call[2] not in AVOIDABLE and call[0] < last]
    if unreported or unrefused:
        print(f"{path}:\n  not reported: {unreported}\n  not refused: {unrefused}")
    return len(calls), not unreported and not unrefused


def main() -> bool:
    results = []
    for path, must_translate in programs(Path(sys.argv[2])):
        inspection = run(path, "inspect", "--format=json")
        assert inspection.returncode == 0 or not must_translate, inspection.stderr
        if inspection.returncode == 0:
            results.append(compare(path, json.loads(inspection.stdout)))
    total = sum(count for count, _ in results)
    print(f"{total} calls allocate, in {len(results)} files")
    return not (total and all(agree for _, agree in results))


sys.exit(main())
