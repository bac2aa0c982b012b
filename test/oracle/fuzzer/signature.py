"""What a caller needs to know of a random function."""
from dataclasses import dataclass
from random import Random

from datatypes import DOUBLE, INT, INTEGERS, LONG, STRUCTS, ULONG, VALUES, Type
from scope import Variable

NAMES = [f"v{number}" for number in range(7)]  # few, so that they often shadow each other
RANKS = 3
ATTRIBUTES = ["noinline", "unused", "used", "cold", "hot", "aligned(32)", "noinline, unused"]
GRIDS = ["const short grid[][width]", "const short (*grid)[width]",
         "const short grid[width][width + 1]", "const short grid[const static 2][MIX(0, width)]"]
PROMOTED = [INT, LONG, ULONG, DOUBLE, *STRUCTS]


def random_type(random: Random) -> Type:
    return random.choice(random.choice([[INT, LONG], INTEGERS, VALUES]))


@dataclass(frozen=True)
class Signature:
    name: str
    rank: int  # it calls only lower ranks, which bounds its running time
    is_async: bool
    yields: Type | None
    result: Type | None
    parameters: tuple[Variable, ...]
    specifiers: str
    is_root: bool  # its check starts it with caw_new, and does not await it
    grid: str  # a parameter with variable lengths, which follows `int width`; or ""
    extras: tuple[Variable, ...]  # what it reads from its variable arguments

    def declare(self, declarator: str) -> str:
        words = "async " * self.is_async
        if self.yields:
            words += f"generator({self.yields.spelling}) "
        parameters = ", ".join(
            [p.type.declare("*" * p.is_pointer + p.name) for p in self.parameters]
            + ["int width", self.grid] * bool(self.grid) + ["int last", "..."] * bool(self.extras))
        result = self.result.spelling if self.result else "void"
        return f"{words}{result} {declarator}({parameters or 'void'})"

    @property
    def head(self) -> str:
        return self.specifiers + self.declare(self.name)


def random_signature(random: Random, name: str) -> Signature:
    yields = random.choice([INT, ULONG]) if random.random() < 0.12 else None
    is_async = random.random() < (0.5 if yields else 0.9)
    result = None if yields or random.random() < 0.15 else random_type(random)
    # One pointer at most, so that no two parameters name the same object.
    has_pointer = not yields and random.random() < 0.2
    parameters = tuple(
        Variable(name, random_type(random), name, is_pointer=has_pointer and position == 0)
        for position, name in enumerate(random.sample(NAMES, random.randint(0, 4))))
    specifiers = random.choice(["static "] * 6 + ["static inline ", ""])
    if "inline" not in specifiers and random.random() < 0.2:
        specifiers += f"__attribute__(({random.choice(ATTRIBUTES)})) "
    grid = random.choice(GRIDS) if random.random() < 0.1 else ""
    is_variadic = not yields and random.random() < 0.1
    extras = tuple(Variable(f"more{at}", random.choice(PROMOTED), f"more{at}")
                   for at in range(random.randint(1, 4) * is_variadic))
    return Signature(name, random.randrange(RANKS), is_async, yields, result, parameters,
                     specifiers, not extras and random.random() < 0.15, grid, extras)
