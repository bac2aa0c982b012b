"""Building for wasm32, by cawait or by Asyncify, and running the result under Node."""
from pathlib import Path
from typing import Optional

from commands import Output, Word

from .site import INPUTS, Site

CLANG = "clang-19"
FLAGS = ["--target=wasm32-wasi", "-O2", "-w", "-DCAW_BACKTRACES=0"]
# Clang runs wasm-opt as it links, so each side is optimised once before the step that differs.
LINK = ["-Wl,--strip-debug,-z,stack-size=1048576"]
ASYNCIFY = ["--asyncify", "--pass-arg=asyncify-imports@env.suspend"]
OPTIMISE = ["-O2", "--strip-producers"]


def asyncify(site: Site, name: str, module: Path, *options: str) -> Path:
    return site.build_once(name, "wasm-opt", module, *ASYNCIFY, *options, *OPTIMISE)


def optimise(site: Site, name: str, module: Path) -> Path:
    """Gives our module the same optimiser as Asyncify's."""
    return site.build(name, "wasm-opt", module, *OPTIMISE)


def run(site: Site, module: Path, *arguments: Word, inside: Optional[Path] = None) -> Output:
    # Without the baseline compiler, no time is spent in code that has yet to be optimised.
    return site.run("node", "--no-warnings", "--no-liftoff", "--no-wasm-lazy-compilation",
                    INPUTS / "run.mjs", module, *arguments, inside=inside)
