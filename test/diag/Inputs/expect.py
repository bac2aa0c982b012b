"""expect.py CAWAIT FILE [FLAG...]: checks that one run reports just what the file's comments say.

    // error: part of the message => part of the fix
    // warning: ...
    // note: ...

Each comment speaks of the next line of code. Every report must quote its line and put a caret under
its column, and every error and warning must give a fix, unless the comment has no "=>".
"""
import re
import subprocess
import sys
from pathlib import Path

REPORT = re.compile(r"^(.+?):(\d+):(\d+): (error|warning|note): (.*)\n *\2 \| (.*)\n +\| ( *)\^$",
                    re.MULTILINE)
Key = tuple[str, int, str]


def expectations(path: Path) -> list[tuple[Key, str, str]]:
    found: list[tuple[Key, str, str]] = []
    waiting: list[tuple[str, ...]] = []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if match := re.fullmatch(r" *// (error|warning|note): (.*?)(?: => (.*))?", line):
            waiting.append(match.groups(""))
        else:
            found += [((path.name, number, level), text, fix) for level, text, fix in waiting]
            waiting = []
    return found


def main(cawait: str, name: str, *flags: str) -> int:
    path = Path(name)
    wanted = [each for file in (path, *path.parent.glob(path.stem + ".h"))
              for each in expectations(file)]
    status = int(any(key[2] == "error" for key, _, _ in wanted))
    run = subprocess.run([cawait, name, *flags], capture_output=True, text=True, check=False)
    faults = []
    if run.returncode != status or bool(run.stdout) == bool(status):
        faults.append(f"exit status {run.returncode}, with {len(run.stdout)} bytes of output")
    for report in REPORT.finditer(run.stderr):
        file, line, column, level, message, quoted, indent = report.groups()
        source = Path(file).read_text().splitlines()[int(line) - 1]
        if quoted != source or len(indent) + 1 != int(column):
            faults.append(f"wrong excerpt:\n{report[0]}")
        rest = re.split(r"\n\S+: (?:error|warning): ", run.stderr[report.end():])[0]
        fix = rest.partition("= fix: ")[2]
        matches = [each for each in wanted if each[0] == (Path(file).name, int(line), level)
                   and each[1] in message and each[2] in fix]
        if matches:
            wanted.remove(matches[0])
        else:
            faults.append(f"not expected:\n{report[0]}\n{fix}")
    faults += [f"not reported: {each}" for each in wanted]
    print("\n".join(faults), end="", file=sys.stderr)
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
