"""Where one row is built, with which tools, and what is kept from one run to the next."""
import hashlib
import shutil
from pathlib import Path

from commands import Word, Workshop

INPUTS = Path(__file__).resolve().parent / "Inputs"
ROOT = INPUTS.parents[3]
PLAIN = "the plain build"


def fingerprint(word: Word) -> bytes:
    """A file counts by its bytes, and a directory by its headers, wherever the checkout is."""
    if isinstance(word, str):
        return word.encode()
    files = sorted(word.glob("*.h")) if word.is_dir() else [word]
    return b"".join(file.read_bytes() for file in files)


class Site(Workshop):
    def __init__(self, build: Path, row: str, cawait: Path, cc: str, rounds: int) -> None:
        super().__init__(build / row)
        (self.directory / "commands").write_text("")
        self.sources = build / "sources"
        self.cawait, self.cc, self.rounds = cawait, cc, rounds

    def tool(self, cc: str = "") -> list[Word]:
        """The start of a command that runs cawait over that compiler."""
        return ["env", f"CAWAIT_CC={cc or self.cc}", self.cawait]

    def build(self, name: str, *command: Word) -> Path:
        self.execute(*command, "-o", name)
        return self.directory / name

    def build_once(self, name: str, program: str, *arguments: Word) -> Path:
        """For what does not depend on cawait. Each input has to be among the words, as a Path."""
        words: list[Word] = [Path(shutil.which(program) or program), *arguments]
        digest = hashlib.sha256(b"\0".join(map(fingerprint, words))).hexdigest()
        output, stamp = self.directory / name, self.directory / f"{name}.stamp"
        if not (output.exists() and stamp.exists() and stamp.read_text() == digest):
            stamp.unlink(missing_ok=True)
            self.build(name, program, *arguments)
            stamp.write_text(digest)
        return output
