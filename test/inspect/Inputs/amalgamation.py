"""Prints a file of coroutines in no order, with calls that fan out, share callees and form cycles.

With --check, reads `cawait inspect` for such a file and checks its frames.
"""

import random
import re
import sys

COUNT = int(sys.argv[1])


def write() -> None:
    chance = random.Random(1)
    print("#include <cawait/keywords.h>\nvoid use(void *);")
    for index in range(COUNT):
        print(f"static async int f{index}(int n);")
    print("async int start(int n) { return await f0(n); }")
    for index in chance.sample(range(COUNT), COUNT):
        below = range(index + 1, min(index + COUNT // 8, COUNT))
        callees = chance.sample(below, min(3, len(below)))
        if chance.random() < 0.03:
            callees.append(chance.randrange(index + 1))
        calls = "".join(f" if (n & {2 << i}) n += await f{f}(n);" for i, f in enumerate(callees))
        size = 2000 if chance.random() < 0.01 else 40
        print(f"static async int f{index}(int n) {{ char b[{size}]; use(b);{calls} return n; }}")


def check() -> None:
    text = sys.stdin.read()
    sizes = [int(size) for size in re.findall(r": async \w+: (\d+) bytes", text)]
    embedded, allocated = text.count(": embedded"), text.count(": allocated")
    print(f"largest {max(sizes)}, embedded {embedded}, allocated {allocated}")
    assert len(sizes) == COUNT + 1 and max(sizes) < 16384 and embedded > 2 * allocated


check() if "--check" in sys.argv else write()
