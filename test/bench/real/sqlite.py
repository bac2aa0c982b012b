"""SQLite, adopted so that it can suspend at each read, write and sync, running speedtest1."""
from pathlib import Path
from typing import Callable, Sequence

import libraries
from commands import Output, Word, require_same
from libraries import SPEEDTEST_IN_MEMORY, SPEEDTEST_ON_FILE, verification_hash
from report import Comparison

from . import wasm as wasm32
from .site import INPUTS, PLAIN, Site

VERIFIED_IN_MEMORY = [*SPEEDTEST_IN_MEMORY, "--verify"]
WASI_OPTIONS = ["-DSQLITE_OS_OTHER", "-DSQLITE_OMIT_WAL"]  # a WAL needs shared memory
TIMED = ["speedtest1", "--memdb", "--size", "20"]


class Builds:
    """The library as an object and the whole program, both plain and adopted."""

    def __init__(self, site: Site, cc: str, options: Sequence[str], link: Sequence[str],
                 more: Sequence[Path] = ()) -> None:
        library, speedtest = libraries.fetch_sqlite(site.sources)
        flags: list[Word] = [*options, *libraries.SQLITE_OPTIONS, "-I", library.parent]
        rest: list[Word] = [
            "-I", libraries.SUPPORT, "-I", libraries.INPUTS, speedtest, *more,
            *(libraries.INPUTS / name for name in ("waits.c", "sqlite_main.c", "sqlite_vfs.c"))]
        self.plain_object = site.build_once("plain.o", cc, *flags, "-c", library)
        self.plain = site.build_once("plain", cc, "-DPLAIN", *flags, *rest, self.plain_object,
                                     *link)
        site.execute(*site.tool(cc), "adopt", "-o", "app.adopt", *flags, *rest, library)
        ours = [*site.tool(cc), "cc", "--adopt=app.adopt", *flags]
        self.our_object = site.build("ours.o", *ours, "-c", library)
        self.ours = site.build("ours", *ours, *rest, self.our_object, *link)


def check(run: Callable[..., Output], plain: Path, other: Path) -> Output:
    """Compares the results in memory and on a file. Gives the latter run, which may suspend."""
    for workload in VERIFIED_IN_MEMORY, SPEEDTEST_ON_FILE:
        output = run(other, *workload)
        require_same(verification_hash(run(plain, *workload)), verification_hash(output))
    return output


def instructions(site: Site, program: Path) -> float:
    count, output = site.count_instructions(program, *SPEEDTEST_IN_MEMORY)
    output.require_suspensions()
    return count / 1e6


def native(site: Site) -> list[Comparison]:
    builds = Builds(site, site.cc, ["-O2"], ["-lm"])
    check(site.run, builds.plain, builds.ours).require_suspensions("reads", "writes", "syncs")
    return [Comparison("SQLite: million instructions", PLAIN, instructions(site, builds.ours),
                       instructions(site, builds.plain), 1.15),
            Comparison("SQLite: text and data, bytes", PLAIN, site.text_and_data(builds.our_object),
                       site.text_and_data(builds.plain_object), 1.7)]


def wasm(site: Site) -> list[Comparison]:
    def run(module: Path, *arguments: Word) -> Output:
        return wasm32.run(site, module, *arguments)

    builds = Builds(site, wasm32.CLANG, [*wasm32.FLAGS, *WASI_OPTIONS], wasm32.LINK,
                    [INPUTS / "sqlite_wasi.c"])
    ours = wasm32.optimise(site, "ours.wasm", builds.ours)
    asyncified = wasm32.asyncify(site, "asyncified.wasm", builds.plain)
    events = "reads", "writes", "syncs"
    check(run, builds.plain, ours).require_suspensions(*events)
    check(run, builds.plain, asyncified).require_suspensions(*events, counted_as="rewinds")

    modules = ours, asyncified, builds.plain
    rounds = [[run(module, *TIMED).count("microseconds") / 1e3 for module in modules]
              for _ in range(site.rounds)]
    times = [min(samples) for samples in zip(*rounds)]
    sizes = [module.stat().st_size for module in modules]
    return [Comparison(f"SQLite as wasm32: {unit}", against, figures[0], figures[peer], most)
            for unit, figures in (("ms", times), ("bytes", sizes))
            for peer, against, most in ((1, "Asyncify", 1.0), (2, PLAIN, None))]
