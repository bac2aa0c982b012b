"""What code may read, write and jump to where it stands.

This is what keeps a program's result independent of the order of evaluation. Operands that C does
not order get their scopes from `split`, which lets only one of them touch whatever one of them may
write. Rights go by name, so they still hold when shrinking removes a declaration that shadows.
"""
from dataclasses import dataclass, replace
from random import Random

from datatypes import Type

OUTPUT = "output"  # the right to note a value or, in a generator, to yield one


@dataclass(frozen=True)
class Variable:
    name: str
    type: Type
    storage: str  # the right that guards it: its own name, or that of what it points at
    is_pointer: bool = False  # to an object of that type
    is_mutable: bool = True
    is_addressable: bool = True  # by a pointer with no qualifier
    # Where its type has variable lengths, `type` is that of the start of one innermost array.
    rank: int = 0  # how many lengths there are
    way: str = "$"  # from its name to that array

    @property
    def whole(self) -> str:
        return f"(*{self.name})" if self.is_pointer else self.name

    @property
    def text(self) -> str:
        return self.way.replace("$", self.whole)


@dataclass(frozen=True)
class Scope:
    variables: tuple[Variable, ...] = ()
    dormant: tuple[Variable, ...] = ()  # parameters that are kept for unreachable code
    taken: frozenset[str] = frozenset()  # the names that this block has declared
    unwritable: frozenset[str] = frozenset()
    unreadable: frozenset[str] = frozenset()
    jumps: tuple[str, ...] = ()  # whole statements, or "return"
    computed_jumps: tuple[str, ...] = ()
    in_defer: bool = False
    depth: int = 0

    def readable(self) -> list[Variable]:
        return [v for v in self.variables if v.storage not in self.unreadable]

    def writable(self) -> list[Variable]:
        return [v for v in self.variables if v.is_mutable and v.storage not in self.unwritable]

    @property
    def may_output(self) -> bool:
        return OUTPUT not in self.unwritable

    def deeper(self) -> "Scope":
        return replace(self, depth=self.depth + 1)

    def without(self, name: str) -> "Scope":
        return replace(self, variables=tuple(v for v in self.variables if v.name != name),
                       dormant=tuple(v for v in self.dormant if v.name != name))

    def declare(self, variable: Variable) -> "Scope":
        rest = self.without(variable.name)
        return replace(rest, variables=(*rest.variables, variable),
                       taken=self.taken | {variable.name})

    def freeze(self, storage: str) -> "Scope":
        return replace(self, unwritable=self.unwritable | {storage})

    def freeze_locals(self) -> "Scope":
        """After a setjmp, since a longjmp leaves indeterminate what has changed meanwhile."""
        storages = {v.storage for v in self.variables + self.dormant} - {OUTPUT}
        return replace(self, unwritable=self.unwritable | storages)

    def unreachable(self) -> "Scope":
        return replace(self, variables=self.variables + self.dormant, dormant=())

    def with_jumps(self, *jumps: str) -> "Scope":
        return replace(self, jumps=self.jumps + jumps)

    def without_jumps(self) -> "Scope":
        return replace(self, jumps=(), computed_jumps=())

    def guarded(self) -> "Scope":
        """After a cleanup, a defer, a foreach or a variable length: no computed goto leaves one."""
        return replace(self, computed_jumps=())

    def loop_head(self) -> "Scope":
        """gcc and clang disagree on which loop a break or a continue there belongs to."""
        return replace(self, jumps=tuple(j for j in self.jumps if j not in ("break;", "continue;")))

    def split(self, random: Random, count: int) -> list["Scope"]:
        """Scopes for operands in no order. One may jump only if the others have no effects."""
        if count == 1:
            return [self]
        free = sorted(({v.storage for v in self.variables} | {OUTPUT}) - self.unwritable)
        jumper = random.randrange(count) if random.random() < 0.4 else None
        owners = {storage: random.randrange(count) if jumper is None else jumper
                  for storage in free if storage == OUTPUT or random.random() < 0.3}
        return [replace(
            self, jumps=self.jumps if operand == jumper else (), computed_jumps=(),
            unwritable=self.unwritable | {s for s in free if owners.get(s) != operand},
            unreadable=self.unreadable | {s for s in owners if owners[s] != operand},
        ) for operand in range(count)]
