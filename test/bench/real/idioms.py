"""Three small things that users write: composed generators, a wide API, and the tour."""
from commands import require_same
from report import Comparison

from .site import INPUTS, ROOT, Site

VALUES = 100_000
EXPORTS = 200


def pipeline(site: Site) -> list[Comparison]:
    program = site.build("pipeline", *site.tool(), "cc", "-O2", INPUTS / "pipeline.c")

    def marginal(way: str) -> tuple[float, str]:
        (few, _), (many, output) = (site.count_instructions(program, way, str(size))
                                    for size in (VALUES, 2 * VALUES))
        return (many - few) / VALUES, output.stdout

    (ours, our_hash), (loop, loop_hash) = marginal("generators"), marginal("loop")
    require_same(loop_hash, our_hash)
    return [Comparison("four composed generators: instructions a value", "the plain loop", ours,
                       loop, 1.5)]


def exports(site: Site) -> list[Comparison]:
    # The constants differ, so that the compiler cannot merge the bodies.
    functions = (f"""
async int exported_{i}(int key) {{
    int first = await fetch(key + {i});
    return first + await fetch(first ^ key);
}}
""" for i in range(EXPORTS))
    source = site.directory / "exports.c"
    source.write_text("""\
#include <cawait.h>

static async int fetch(int key) {
    return await caw_checkpoint() < 0 ? -1 : key;
}
""" + "".join(functions))
    built = site.build("exports.o", *site.tool(), "cc", "-O2", "-c", source)
    return [Comparison(f"{EXPORTS} exported functions with two awaits: bytes of code each",
                       "400 bytes", site.machine_code(built) / EXPORTS, 400, 1.0)]


def tour(site: Site) -> list[Comparison]:
    output = site.build("tour.c", *site.tool(), "--no-line", ROOT / "docs/examples/tour.c")
    return [Comparison("tour.c: lines of output with --no-line", "250 lines",
                       len(output.read_text().splitlines()), 250, 1.0)]
