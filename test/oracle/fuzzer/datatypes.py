"""The C types that programs use, and the parts of each that an expression can name.

Any integer may hold any value. A floating value stays between 0 and 127, so that it converts to
every integer type.
"""
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

LENGTH = 4  # of every array, and the least of a variable length


class Kind(Enum):
    INTEGER = auto()
    BIT_FIELD = auto()
    FLOATING = auto()
    STRUCT = auto()
    ARRAY = auto()


@dataclass(frozen=True, eq=False)
class Type:
    name: str  # ends the names of its helpers, as in get_uchar
    spelling: str
    kind: Kind
    can_overflow: bool = False  # under ++ and --
    members: tuple[tuple[str, "Type"], ...] = ()  # an array has one, with no name
    suffix: str = ""

    def declare(self, name: str) -> str:
        return f"{self.spelling} {name}{self.suffix}"

    @property
    def zero(self) -> str:
        return f"({self.spelling}){{0}}" if self.members else f"({self.spelling})0"


def array(element: Type) -> Type:
    return Type(f"{element.name}s", element.spelling, Kind.ARRAY, members=(("", element),),
                suffix=f"[{LENGTH}]")


def struct(name: str, **members: Type) -> Type:
    return Type(name, f"struct {name}", Kind.STRUCT, members=tuple(members.items()))


def bit_field(spelling: str, width: int) -> Type:
    return Type("bit_field", spelling, Kind.BIT_FIELD, suffix=f" : {width}")


@cache
def paths(whole: Type) -> list[tuple[str, Type]]:
    """What may follow an expression of this type, with $ for an index, and the type it gives."""
    found = [("", whole)]
    for name, member in whole.members:
        step = f".{name}" if name else "[$]"
        found += [(step + rest, part) for rest, part in paths(member)]
    return found


INT = Type("int", "int", Kind.INTEGER, can_overflow=True)
LONG = Type("long", "long", Kind.INTEGER, can_overflow=True)
SHORT = Type("short", "short", Kind.INTEGER)
UCHAR = Type("uchar", "unsigned char", Kind.INTEGER)
ULONG = Type("ulong", "unsigned long", Kind.INTEGER)
DOUBLE = Type("double", "double", Kind.FLOATING)
INTEGERS = [
    INT, LONG, SHORT, UCHAR, ULONG,
    Type("bool", "_Bool", Kind.INTEGER),
    Type("schar", "signed char", Kind.INTEGER),
    Type("uint", "unsigned", Kind.INTEGER),
    Type("llong", "long long", Kind.INTEGER, can_overflow=True),
    Type("half", "half", Kind.INTEGER),  # a typedef
]
FLOATS = [DOUBLE, Type("float", "float", Kind.FLOATING),
          Type("ldouble", "long double", Kind.FLOATING)]
SHORTS = array(SHORT)
PAIR = struct("pair", first=INT, second=LONG)
ROW = struct("row", cell=SHORTS, tag=UCHAR)
BITS = struct("bits", low=bit_field("unsigned", 3), middle=bit_field("signed", 9),
              flag=bit_field("_Bool", 1), high=bit_field("unsigned", 20))
NEST = struct("nest", left=PAIR, right=ROW, weight=DOUBLE)
STRUCTS = [PAIR, ROW, BITS, NEST]
ARRAYS = [SHORTS, array(INT), array(ULONG), array(PAIR)]
VALUES = INTEGERS + FLOATS + STRUCTS
