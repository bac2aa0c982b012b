"""The libraries that the adoption campaign and the benchmarks both use, as Debian ships them."""
import re
from pathlib import Path

from commands import Failure, Output, Word, Workshop, empty_directory, require

SUPPORT = Path(__file__).resolve().parent
INPUTS = SUPPORT.parent / "slow/adopt/Inputs"

SQLITE_OPTIONS = ["-DSQLITE_THREADSAFE=0", "-DSQLITE_OMIT_LOAD_EXTENSION", "-Dmain=speedtest1_main"]
# The cache is small, so that this one suspends often. The other never does.
SPEEDTEST_ON_FILE = ["speedtest1", "--verify", "--size", "5", "--cachesize", "10",
                     "--testset", "main,cte,orm,fp", "speedtest.db"]
SPEEDTEST_IN_MEMORY = ["speedtest1", "--memdb", "--size", "2"]


def fetch(package: str, sources: Path) -> Path:
    return Path(Workshop(sources).execute(SUPPORT / "fetch-source", package,
                                          sources).stdout.strip())


def fetch_sqlite(sources: Path) -> tuple[Path, Path]:
    """The amalgamation, and speedtest1.c."""
    source, directory = fetch("sqlite3", sources), sources / "amalgamation"
    if not directory.exists():
        unfinished = Workshop(empty_directory(sources / "amalgamating"))
        unfinished.execute(source / "configure", "--disable-tcl")
        unfinished.execute("make", "sqlite3.c")
        unfinished.directory.rename(directory)
    return directory / "sqlite3.c", source / "test/speedtest1.c"


def verification_hash(speedtest: Output) -> str:
    require(" - VACUUM." in speedtest.stdout, "speedtest1 ran no VACUUM")
    found = re.search(r"^Verification Hash: [1-9]\d* [0-9a-f]{48}$", speedtest.stdout, re.MULTILINE)
    if not found:
        raise Failure("speedtest1 printed no hash")
    return found[0]


def make_pictures(workshop: Workshop, stb: Path) -> list[Path]:
    directory = empty_directory(workshop.directory / "pictures")
    workshop.execute("gcc", "-I", SUPPORT, "-I", stb, INPUTS / "stb_pictures.c", "-lm",
                     inside=directory)
    workshop.execute("./a.out", inside=directory)
    return sorted(directory.glob("picture.*"))


def write_words(workshop: Workshop, cawait: Path, copy: Path, *arguments: Word) -> None:
    """Applies the patch of `cawait adopt --diff` to the sources in `copy`."""
    patch = workshop.directory / "adopt.patch"
    patch.write_text(workshop.execute(cawait, "adopt", "--diff", *arguments, inside=copy).stdout)
    workshop.execute("patch", "-p1", "--fuzz=0", "--input", patch, inside=copy)
