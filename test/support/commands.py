"""Running the commands that build and measure a program, each with a limit on its time."""
import difflib
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Union

Word = Union[str, Path]

BUILD_PATIENCE, RUN_PATIENCE = 3600, 300  # seconds


class Failure(Exception):
    pass


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise Failure(complaint)


def require_same(expected: str, actual: str) -> None:
    require(expected, "the plain build printed nothing")
    lines = difflib.unified_diff(expected.splitlines(), actual.splitlines(), "plain", "adopted",
                                 n=0, lineterm="")
    require(expected == actual, "\n".join(list(lines)[:20]))


@dataclass
class Output:
    stdout: str
    stderr: str
    seconds: float  # of processor time, which other work on the machine disturbs least

    def count(self, name: str) -> int:
        found = re.search(rf"^count of {name}: (\d+)$", self.stderr, re.MULTILINE)
        if not found:
            raise Failure(f"no count of {name} in:\n{self.stderr}")
        return int(found[1])

    def require_suspensions(self, *events: str, counted_as: str = "suspensions") -> None:
        """Each kind of event happened, and suspended every time. Nothing else did."""
        counts = [self.count(event) for event in events]
        require(all(counts) and self.count(counted_as) == sum(counts), self.stderr)

    def require_interleaving(self, tasks: int, steps: str) -> None:
        """All the tasks were suspended at once, and most steps followed one of another task."""
        require(self.count("tasks suspended at once") == tasks
                and 2 * self.count("handovers") > self.count(steps), self.stderr)


def empty_directory(path: Path) -> Path:
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir(parents=True)
    return path


class Workshop:
    """A directory in which commands run. Its file `commands` lists them, to be run again."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        directory.mkdir(parents=True, exist_ok=True)

    def execute(self, *command: Word, inside: Optional[Path] = None,
                patience: int = BUILD_PATIENCE) -> Output:
        words, directory = [str(word) for word in command], inside or self.directory
        with open(self.directory / "commands", "a") as log:
            print(f"(cd {shlex.quote(str(directory))} && {shlex.join(words)})", file=log)
        with (tempfile.TemporaryFile("w+", errors="replace") as stdout,
              tempfile.TemporaryFile("w+", errors="replace") as stderr):
            process = subprocess.Popen(
                ["timeout", "--foreground", "-v", "-k10", str(patience), *words], cwd=directory,
                stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            stdout.seek(0)
            stderr.seek(0)
            output = Output(stdout.read(), stderr.read(), usage.ru_utime + usage.ru_stime)
        said = "\n".join((output.stderr or output.stdout).splitlines()[:60])
        require(process.returncode == 0, f"status {process.returncode} in {directory} from"
                                         f" {shlex.join(words)[:1000]}\n{said}")
        return output

    def run(self, *command: Word, inside: Optional[Path] = None) -> Output:
        """Runs a program, by default in an empty directory. Even a warning from it fails."""
        output = self.execute(*command, inside=inside or empty_directory(self.directory / "run"),
                              patience=RUN_PATIENCE)
        require(re.fullmatch(r"(count of .*\n)*", output.stderr), output.stderr)
        return output

    def count_instructions(self, program: Path, *arguments: Word) -> tuple[int, Output]:
        counts = program.with_name(f"{program.name}.cachegrind")
        # valgrind has no io_uring.
        output = self.run("env", "CAW_BACKEND=epoll", "valgrind", "--tool=cachegrind",
                          "--cache-sim=no", f"--cachegrind-out-file={counts}",
                          f"--log-file={self.directory / 'valgrind.log'}", program, *arguments)
        return int(counts.read_text().rpartition("summary:")[2]), output

    def machine_code(self, binary: Word) -> int:
        rows = [line.split() for line in self.execute("size", "-A", binary).stdout.splitlines()]
        return sum(int(row[1]) for row in rows if row and row[0].startswith(".text"))

    def text_and_data(self, binary: Word) -> int:
        text, data = self.execute("size", binary).stdout.splitlines()[1].split()[:2]
        return int(text) + int(data)
