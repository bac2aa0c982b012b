"""The tables: every entry's figures, and cawait's against their limits."""
import statistics
from typing import NamedTuple, Optional

from measure import Sample

Samples = dict[str, dict[str, list[Sample]]]  # by row, then by entry


class Limit(NamedTuple):
    row: str
    key: str
    against: str
    peers: tuple[str, ...]
    most: Optional[float]


class Comparison(NamedTuple):
    label: str
    against: str
    ours: Optional[float]
    theirs: Optional[float]
    most: Optional[float]  # the limit on their ratio, if there is one

    def ratio(self) -> Optional[float]:
        return self.ours / self.theirs if self.ours is not None and self.theirs else None

    def verdict(self) -> str:
        ratio = self.ratio()
        if ratio is None:
            return "not measured"
        return "" if self.most is None else "holds" if ratio <= self.most else "FAILS"


C = "hand-written C, gcc", ("c-gcc",)
CPP = "the faster C++20 build", ("cpp-gcc", "cpp-clang")
RUNTIMES = "the faster of tokio and Go", ("tokio", "go")
LIMITS = [
    Limit("generate", "ns", *C, 1.2),  # where the loop lies in a cache line decides a fifth
    Limit("generate-instructions", "count", *C, 1.0),
    Limit("call", "ns", *C, 1.25),
    *(Limit(row, "ns", *CPP, most) for row, most in {
        "resume": 1.15, "tree": 0.85, "deep": 1.15, "spawn": 1.0, "spawn-cold": None,
        "switch": 1.15, "channel": 1.3, "timeout": 0.7, "sleepers": 0.6}.items()),
    *(Limit(row, "ns", *RUNTIMES, 1 / 3)
      for row in ("deep", "spawn", "switch", "channel", "timeout", "sleepers")),
    Limit("stream", "ns", *RUNTIMES, 0.5),
    Limit("trip", "ns", "tokio, a runtime on each thread", ("tokio",), 1.0),
    Limit("select", "ns", *RUNTIMES, 0.25),
    *(Limit(row, "cpu_us", "raw epoll, server CPU", ("epoll",), 1.1)
      for row in ("echo/64", "echo/1000")),
]
MOST_BYTES = 66
TRANSFORM_ALLOWANCE_MS = 100


def figure(samples: Samples, row: str, entry: str, key: str) -> Optional[float]:
    taken = samples.get(row, {}).get(entry)
    if not taken:
        return None
    if row.startswith("echo"):
        # The slow samples were disturbed, and the fastest was lucky.
        return sorted(taken, key=lambda sample: -sample["rps"])[len(taken) // 4][key]
    if row == "spawn-cold":
        # The fastest found memory that happened to be warm.
        return statistics.median(sample[key] for sample in taken)
    return min(sample[key] for sample in taken)


def show(value: Optional[float]) -> str:
    return "-" if value is None else f"{value:,.{2 if value < 10 else 1 if value < 100 else 0}f}"


def print_table(title: str, header: list[str], rows: list[list[str]],
                text_columns: int = 1) -> None:
    rule = ["---" if column < text_columns else "---:" for column in range(len(header))]
    print(f"\n{title}\n")
    for cells in header, rule, *rows:
        print("| " + " | ".join(cells) + " |")


def transform_limit(samples: Samples, source: str) -> Comparison:
    compiling = figure(samples, "transform", source, "gcc_ms") or 0
    return Comparison(f"transform of {source}", f"gcc -O2 -c, plus {TRANSFORM_ALLOWANCE_MS} ms",
                      figure(samples, "transform", source, "ms"),
                      compiling + TRANSFORM_ALLOWANCE_MS, 1.0)


def ratio_of(pair: tuple[float, float]) -> float:
    return pair[0] / pair[1]


def compared(samples: Samples, limit: Limit) -> tuple[Optional[float], Optional[float]]:
    """Our figure and the peer's."""
    if limit.row.startswith("echo"):
        # The kernel's speed drifts by half from one round to the next, and little within one.
        rounds = zip(*(samples[limit.row].get(entry, []) for entry in ("cawait", *limit.peers)))
        pairs = [(ours[limit.key], theirs[limit.key]) for ours, theirs in rounds]
        pairs.sort(key=ratio_of)
        return pairs[len(pairs) // 2] if pairs else (None, None)
    peers = (figure(samples, limit.row, peer, limit.key) for peer in limit.peers)
    return figure(samples, limit.row, "cawait", limit.key), min(filter(None, peers), default=None)


def limits(samples: Samples) -> list[Comparison]:
    rows = [Comparison(limit.row, limit.against, *compared(samples, limit), limit.most)
            for limit in LIMITS if limit.row in samples]
    if "spawn" in samples:
        rows.append(Comparison("bytes a task", f"{MOST_BYTES} bytes",
                               figure(samples, "spawn", "cawait", "bytes"), MOST_BYTES, 1.0))
    if "simulation" in samples:
        rows.append(Comparison("a simulated hour, ms", "one second",
                               figure(samples, "simulation", "cawait", "ms"), 1000, 1.0))
    return rows + [transform_limit(samples, source) for source in samples.get("transform", {})]


def print_comparisons(title: str, rows: list[Comparison]) -> bool:
    """Returns whether no limit fails."""
    if rows:
        print_table(title, ["workload", "against", "cawait", "peer", "ratio", "at most", ""],
                    [[row.label, row.against, *map(show, (row.ours, row.theirs, row.ratio())),
                      show(row.most), row.verdict()] for row in rows], 2)
    return all(row.verdict() != "FAILS" for row in rows)
