"""stb_image, with `stbi__refill_buffer` able to suspend and the words written on its callers."""
import re
import shutil
from pathlib import Path

import libraries
from commands import Word, empty_directory, require, require_same
from report import Comparison

from . import wasm as wasm32
from .site import INPUTS, PLAIN, Site

OPTIONS: list[Word] = ["-DSTBI_NO_STDIO", "-I", libraries.SUPPORT, "-I", libraries.INPUTS]
PROGRAM = [INPUTS / "stb_decode.c", libraries.INPUTS / "waits.c"]


class Library:
    """Two copies of the source, which differ only in the words, and the pictures to decode."""

    def __init__(self, site: Site) -> None:
        stb = libraries.fetch("libstb", site.sources)
        header, edits = re.subn(r"(void stbi__refill_buffer\(stbi__context \*s\)\s*\{)",
                                r"\1 suspend();", (stb / "stb_image.h").read_text())
        require(edits == 1, "stb_image.h has no stbi__refill_buffer")
        plain, ours = (empty_directory(site.directory / name) for name in ("erased", "worded"))
        for copy in plain, ours:
            (copy / "stb_image.h").write_text(header)
            shutil.copy(INPUTS / "stb_library.c", copy)
        libraries.write_words(site, site.cawait, ours, *OPTIONS, "stb_library.c", PROGRAM[1])
        self.plain_flags: list[Word] = ["-DPLAIN", *OPTIONS, "-I", plain]
        self.our_flags: list[Word] = [*OPTIONS, "-I", ours]
        self.plain_source, self.our_source = plain / "stb_library.c", ours / "stb_library.c"
        self.public = sorted({*re.findall(r"^STBIDEF [^(]*?(\w+) *\(", header, re.MULTILINE)})
        self.pictures = libraries.make_pictures(site, stb)


def instructions(site: Site, program: Path, picture: Path) -> int:
    """Of one decoding. The difference leaves out the start of the process, and the hash."""
    (once, _), (twice, output) = (site.count_instructions(program, times, picture)
                                  for times in "12")
    output.require_suspensions()
    return twice - once


def native(site: Site) -> list[Comparison]:
    library = Library(site)
    compilers: dict[str, list[Word]] = {"ours": [*site.tool(), "cc", "-O2", *library.our_flags],
                                        "plain": [site.cc, "-O2", *library.plain_flags]}
    sources = {"ours": library.our_source, "plain": library.plain_source}
    rounds = [[site.execute(*compiler, "-c", sources[side], "-o", f"{side}.o").seconds
               for side, compiler in compilers.items()] for _ in range(site.rounds)]
    ours, plain = (site.build(side, *compiler, *PROGRAM, f"{side}.o", "-lm")
                   for side, compiler in compilers.items())

    expected = site.run(plain, "1", *library.pictures).stdout
    require_same(expected, site.run(ours, "1", *library.pictures).stdout)
    streamed = site.run(ours, "0", *library.pictures)
    require_same(expected, streamed.stdout)
    require(streamed.count("suspensions"), "the library never suspended")

    counts = {picture.suffix[1:].upper(): (instructions(site, ours, picture) / 1e3,
                                           instructions(site, plain, picture) / 1e3)
              for picture in library.pictures}
    our_total, plain_total = map(sum, zip(*counts.values()))
    our_seconds, plain_seconds = (min(seconds) for seconds in zip(*rounds))
    return [
        Comparison("stb_image: text and data, bytes", PLAIN, site.text_and_data("ours.o"),
                   site.text_and_data("plain.o"), 1.7),
        Comparison("stb_image: all formats, 1,000 instructions", PLAIN, our_total, plain_total,
                   1.05),
        *(Comparison(f"stb_image: {name}, 1,000 instructions", PLAIN, *pair,
                     1.3 if name == "BMP" else None) for name, pair in counts.items()),
        Comparison("stb_image: cawait cc -c, seconds", f"{site.cc} -c", our_seconds, plain_seconds,
                   1.7)]


def check_modules(site: Site, pictures: list[Path], plain: Path, asyncified: Path,
                  ours: Path) -> None:
    """Each decodes what the plain one does, whether or not it suspends."""
    arguments = [picture.name for picture in pictures]
    folder = pictures[0].parent
    expected = wasm32.run(site, plain, "1", *arguments, inside=folder).stdout
    for module, count in (asyncified, "rewinds"), (ours, "suspensions"):
        require_same(expected, wasm32.run(site, module, "1", *arguments, inside=folder).stdout)
        streamed = wasm32.run(site, module, "0", *arguments, inside=folder)
        require_same(expected, streamed.stdout)
        require(streamed.count(count), f"{module.name} never suspended")


def exports(site: Site, module: Path) -> list[str]:
    text = site.execute("wasm-dis", module).stdout
    return sorted(re.findall(r'\(export "(stbi_\w+?)(?:_co_new)?"', text))


def wasm(site: Site) -> list[Comparison]:
    library = Library(site)
    flags = [*wasm32.FLAGS, "-DSTBI_NO_THREAD_LOCALS"]
    our_cc: list[Word] = [*site.tool(wasm32.CLANG), "cc", *flags, *library.our_flags]
    our_object = site.build("ours.o", *our_cc, "-c", library.our_source)
    plain_object = site.build_once("plain.o", wasm32.CLANG, *flags, *library.plain_flags, "-c",
                                   library.plain_source)
    # No call through a pointer leads to a refill. cawait knows that, so Asyncify is told too.
    direct = "--pass-arg=asyncify-ignore-indirect"

    plain = site.build_once("plain.wasm", wasm32.CLANG, *flags, *library.plain_flags, *wasm32.LINK,
                            *PROGRAM, plain_object)
    ours = site.build("linked.wasm", *our_cc, *wasm32.LINK, *PROGRAM, our_object)
    check_modules(site, library.pictures, plain,
                  wasm32.asyncify(site, "asyncified.wasm", plain, direct),
                  wasm32.optimise(site, "ours.wasm", ours))

    # Each side exports one way to call each public function, and the linker drops the rest.
    alone = [*wasm32.FLAGS, *wasm32.LINK, "-nostdlib", "-Wl,--no-entry,--allow-undefined",
             *(f"-Wl,--export-if-defined={name},--export-if-defined={name}_co_new"
               for name in library.public)]
    plain = site.build_once("plain-alone.wasm", wasm32.CLANG, *alone, plain_object)
    ours = site.build("linked-alone.wasm", wasm32.CLANG, *alone, our_object)
    require(exports(site, ours) == exports(site, plain), "the modules export different functions")
    size = wasm32.optimise(site, "ours-alone.wasm", ours).stat().st_size
    return [Comparison("stb_image as wasm32: bytes", against, size, module.stat().st_size, most)
            for against, module, most in [
                ("Asyncify", wasm32.asyncify(site, "default-alone.wasm", plain), 1.0),
                ("Asyncify, told that no pointer suspends",
                 wasm32.asyncify(site, "direct-alone.wasm", plain, direct), None),
                (PLAIN, wasm32.optimise(site, "optimised-alone.wasm", plain), None)]]
