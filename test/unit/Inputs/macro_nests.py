"""macro_nests.py SEED: prints a program whose macros quote, paste, repeat and drop awaits."""
import random
import sys

PRELUDE = """#include "twice.h"
DEFINE_ID
static int calls;
static int self(int x) { return x + ++calls * 0; }
#define self(x) self((x) + 1)
#define SAME(x) x
#define TWICE(x) ((x) ^ (x) >> 1)
#define SECOND(x, ...) (__VA_ARGS__)
#define QUOTED(x) ((x) + (#x[0] != 0))
#define PASTED(a, b, x) a##b(x)
#define WAITS(x) await id(x)
#define LATE SAME
#define MINUS -
#define LOCAL row[1]
#define BLOCK(x) ({ int kept[1] = {x}; await id(0); kept[0]; })
#define PRAGMA(x) ({ _Pragma("GCC diagnostic push") int y = x; _Pragma("GCC diagnostic pop") y; })
"""
FORMS = ["SAME(@)", "TWICE(@)", "SECOND(@, @)", "QUOTED(@)", "PASTED(WA, ITS, @)", "WAITS(@)",
         "LATE(@)", "(@ MINUS-1)", "(-MINUS(@))", "BLOCK(@)", "PRAGMA(@)", "await id(@)",
         "(@ + @)", "(@ ? @ : @)", "SAME( /* ) */\n@ // ,\n)", "SA\\\nME(@)", "(self(LOCAL) + @)"]
LEAVES = ["1", "LOCAL", "row[0]", "scalar", "WAITS(2)", '(int)sizeof "),"', "')'"]


def expression(depth: int) -> str:
    first, *rest = random.choice(FORMS if depth else LEAVES).split("@")
    return first + "".join(expression(random.randrange(depth)) + part for part in rest)


random.seed(int(sys.argv[1]))
print(PRELUDE + "static async void nests(void) {\nint row[2] = {3, 4}, scalar = await id(5);")
for _ in range(80):
    print(f"scalar = {expression(5)} % 100;")
    print('printf("%d %d %d\\n", __LINE__, scalar, calls);\ncalls = 0;')
print("}\nint main(void) { RUN(nests()); }")
