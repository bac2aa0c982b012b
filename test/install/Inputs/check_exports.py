"""check_exports.py PREFIX [--update]: checks what an installation's shared libraries export.

They must export just what programs can refer to through the headers, and that must be what the
snapshot has. A build tree will do as PREFIX. --update rewrites the snapshot.
"""
import re
import subprocess
import sys
from pathlib import Path

LIST = "runtime/package/exports.txt"
VERSIONS = "runtime/include/cawait/core/abi.h"
SNAPSHOTS = Path(__file__).resolve().parent / "exports"
# Of an async function, these are what another file's translation calls.
ENTRY = re.compile(r"_co_(make|(wait|deferred)_(start|step))$")


def visible_symbols(library: Path) -> dict[str, str]:
    """The kind of each symbol that is defined and not hidden."""
    table = subprocess.check_output(
        ["readelf", "-W", "--syms" if library.suffix == ".a" else "--dyn-syms", library], text=True)
    rows = re.findall(r" (\w+) +(?:GLOBAL|WEAK) +DEFAULT +(?:\[.*\] +)?\d+ ([\w.]+)", table)
    return {name: kind for kind, name in rows}


def unversioned(symbol: str) -> str:
    return re.sub(r"_abi\d+$", "", symbol)


def stem(symbol: str, defined: dict[str, str]) -> str:
    """The name in the headers. A variadic function has a _co_call in place of a _co_make."""
    name = symbol.removesuffix("_co_call")
    return ENTRY.sub("", unversioned(symbol if name + "_co_make" in defined else name))


def line_in_list(symbol: str) -> str:
    return re.sub(r"(.*)_co_make$", r"async \1", unversioned(symbol))


def check_list(library: str, exported: set[str], needed: set[str]) -> list[str]:
    return ([f"add '{line_in_list(symbol)}' under '{library}:' in {LIST}, or, if no program may "
             "use it, take CAW__API off its declaration" for symbol in sorted(needed - exported)]
            + [f"remove '{line_in_list(symbol)}' from {LIST}, since no public header declares it"
               for symbol in sorted(exported - needed)]
            + [f"add '#define {symbol} CAW__VERSIONED({symbol})' to {VERSIONS}"
               for symbol in sorted(needed)
               if re.fullmatch(r"caw__(?!.*_co_|.*_abi\d+$).*|.*_co_wait_start", symbol)])


def check_snapshot(library: str, exported: dict[str, str], update: bool) -> list[str]:
    path = SNAPSHOTS / f"lib{library}"
    now = [f"{name} {kind}" for name, kind in sorted(exported.items())]
    if update:
        path.write_text("".join(line + "\n" for line in now))
    before = path.read_text().splitlines()
    place = f"test/install/Inputs/exports/{path.name}"
    return ([f"add '{line}' to {place}" for line in now if line not in before]
            + [f"'{line}' is no longer exported, which breaks the programs that use it: bring it "
               f"back, or raise CAW__ABI and remove it from {place}"
               for line in before if line not in now])


def main() -> None:
    prefix = Path(sys.argv[1])
    named = {name for header in (prefix / "include").resolve().rglob("*.h")
             for name in re.findall(r"\bcaw_\w+", header.read_text())}
    libraries = sorted(prefix.glob("lib/libcawait*.so"))
    of_list, of_snapshot = [], []
    for shared in libraries:
        library = shared.stem.removeprefix("lib")
        exported = visible_symbols(shared)
        defined = visible_symbols(shared.with_suffix(".a"))
        needed = {symbol for symbol in defined if stem(symbol, defined) in named}
        of_list += check_list(library, set(exported), needed)
        of_snapshot += check_snapshot(library, exported, "--update" in sys.argv)
    if of_list or of_snapshot:
        sys.exit("\n".join(of_list + of_snapshot) + "\nOnce the list is built, this rewrites "
                 "the snapshot: python3 test/install/Inputs/check_exports.py build --update")
    if not libraries:
        sys.exit(f"there is no shared library in {prefix}/lib")


main()
