"""One picture of the workloads: a row each, and a mark for each peer on a logarithmic axis."""
import math

from report import Samples, figure

SERIES = [  # label, entries of which the fastest counts, colour, shape
    ("hand-written C", ("c-gcc",), "#6b7280", "M-5-5h10v10h-10z"),
    ("best C++20", ("cpp-gcc", "cpp-clang"), "#2563eb", "M0-6l6 6l-6 6l-6-6z"),
    ("tokio", ("tokio",), "#b45309", "M0-6l6 11h-12z"),
    ("Go", ("go",), "#0d9488", "M0 6l6-11h-12z"),
    ("cawait", ("cawait",), "#dc2626", "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0"),
]
LEFT, TOP, DECADE, ROW = 90, 50, 150, 28
LOWEST, HIGHEST = -0.5, 3.7  # powers of ten


def x_of(nanoseconds: float) -> float:
    return LEFT + (min(max(math.log10(nanoseconds), LOWEST), HIGHEST) - LOWEST) * DECADE


def mark(x: float, y: float, colour: str, shape: str) -> str:
    return f'<path transform="translate({x:.0f} {y:.0f})" d="{shape}" fill="{colour}"/>'


def text(x: float, y: float, anchor: str, words: str) -> str:
    return f'<text x="{x:.0f}" y="{y + 4:.0f}" text-anchor="{anchor}">{words}</text>'


def line(x1: float, y1: float, x2: float, y2: float) -> str:
    return f'<path d="M{x1:.0f} {y1:.0f}L{x2:.0f} {y2:.0f}" stroke="#e5e7eb"/>'


def svg(samples: Samples, rows: list[str]) -> str:
    right, bottom = x_of(10 ** HIGHEST), TOP + ROW * len(rows)
    parts = []
    for power in range(4):
        x = x_of(10 ** power)
        parts += [line(x, TOP - 10, x, bottom), text(x, bottom + 12, "middle", f"{10 ** power:,}")]
    parts.append(text((LEFT + right) / 2, bottom + 34, "middle",
                      "nanoseconds an operation; further left is faster"))
    for index, (label, _, colour, shape) in enumerate(SERIES):
        x = LEFT + index * 130
        parts += [mark(x, 18, colour, shape), text(x + 12, 18, "start", label)]
    for index, row in enumerate(rows):
        y = TOP + ROW * index + 6
        parts += [line(LEFT, y, right, y), text(LEFT - 10, y, "end", row)]
        for _, entries, colour, shape in SERIES:
            times = [time for entry in entries if (time := figure(samples, row, entry, "ns"))]
            parts += [mark(x_of(min(times)), y, colour, shape)] if times else []
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{right + 20:.0f}" height="{bottom + 50}"'
        ' font-family="sans-serif" font-size="13" fill="#111827">',
        '<rect width="100%" height="100%" fill="#fff"/>', *parts, "</svg>\n"])
