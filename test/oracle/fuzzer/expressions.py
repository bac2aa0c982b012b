"""Random expressions of a given type, with no undefined behaviour.

Each form is a method that returns None where it does not fit. To add one, write the method and
give it a weight in `Expressions.FORMS`. Operands that C does not order must come from `split`.
"""
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate
from random import Random
from typing import Generic, TypeVar

from datatypes import (FLOATS, INT, INTEGERS, LENGTH, LONG, ROW, SHORT, SHORTS, STRUCTS, UCHAR,
                       ULONG, Kind, Type, paths)
from scope import Scope, Variable
from signature import Signature, random_type
from tree import Node, fill, join

Form = TypeVar("Form")
Place = tuple[Variable, str, Type]  # a variable, a path into it, and the type at its end


class Menu(Generic[Form]):
    """One function's taste: it drops some forms and favours others, so that rare ones meet."""

    def __init__(self, random: Random, weights: dict[Form, float]) -> None:
        self.random, self.forms = random, list(weights)
        self.totals = list(accumulate(weight * random.choice([0.01, 0.5, 1, 1, 4])
                                      for weight in weights.values()))

    def pick(self) -> Form:
        return self.random.choices(self.forms, cum_weights=self.totals)[0]


class Expressions(ABC):
    def __init__(self, random: Random, function: Signature, callees: list[Signature]) -> None:
        self.random, self.function, self.callees = random, function, callees
        self.expression_menu = Menu(random, self.FORMS)
        self.operators_left = 0  # in this full expression

    @abstractmethod
    def statement_expression(self, scope: Scope, want: Type) -> Node | None:
        ...

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def value(self, scope: Scope, want: Type) -> Node:
        """An expression of exactly that type, which may be the operand of a cast."""
        node = None
        if self.operators_left > 0 and self.chance(0.8):
            self.operators_left -= 1
            while not node:
                node = self.expression_menu.pick()(self, scope, want)
        else:
            node = self.leaf(scope, want)
        return Node([node], want.name, want.zero)

    def integer(self, scope: Scope) -> Node:
        return self.value(scope, self.random.choice(INTEGERS) if self.chance(0.3) else INT)

    def assignable(self, scope: Scope, want: Type) -> Node:
        """An expression that converts to that type implicitly."""
        if want.kind is Kind.BIT_FIELD or (want.kind is Kind.INTEGER and self.chance(0.3)):
            return self.integer(scope)
        return self.value(scope, want)

    def condition(self, scope: Scope) -> Node:
        template = self.random.choice(["$", "($ & 1)", "($ & 2)", "($ % 3)", "($ > 4)", "!$"])
        return fill(template, self.integer(scope))

    def operands(self, scope: Scope, *types: Type) -> list[Node]:
        scopes = scope.split(self.random, len(types)) if types else []
        return [self.assignable(own, want) for own, want in zip(scopes, types)]

    def initialiser(self, scope: Scope, want: Type) -> Node:
        if not want.members:
            return self.assignable(scope, want)
        members = [(f".{name} = ", member) for name, member in want.members]
        if want.kind is Kind.ARRAY:
            members = [(f"[{index}] = ", want.members[0][1]) for index in range(LENGTH)]
        count = self.random.randint(1, min(3, len(members)))
        if self.chance(0.3):
            members = self.random.sample(members, count)
        else:
            members = [("", member) for _, member in members[:count]]
        items = [fill(designator + "$", self.initial_value(own, member))
                 for own, (designator, member) in zip(scope.split(self.random, count), members)]
        return fill("{$}", join(", ", items))

    def initial_value(self, scope: Scope, want: Type) -> Node:
        if want.kind is Kind.ARRAY or self.chance(0.5):
            return self.initialiser(scope, want)
        return self.assignable(scope, want)

    def find(self, variables: list[Variable], fits: Callable[[Type], bool]) -> Place | None:
        for variable in self.random.sample(variables, len(variables)):
            if found := [(path, part) for path, part in paths(variable.type) if fits(part)]:
                return variable, *self.random.choice(found)
        return None

    def follow(self, scope: Scope, path: str) -> Node:
        if "$" in path and self.chance(0.5):
            return fill(path, fill(f"$ & {LENGTH - 1}", self.integer(scope)))
        return fill(path.replace("$", str(self.random.randrange(LENGTH))))

    def lvalue(self, scope: Scope, place: Place) -> Node:
        variable, path, part = place
        node = fill(variable.text + "$", self.follow(scope.freeze(variable.storage), path))
        if part.kind is Kind.BIT_FIELD or self.chance(0.85):
            return node
        if variable.is_addressable and self.chance(0.5):
            return fill(f"(*{self.call_of('locate', part)}(&$))", node)
        other = self.find(scope.writable(), lambda candidate: candidate is part) or place
        return fill("_Generic(0L, int: $, long: $)", self.lvalue(scope, other), node)

    def call_of(self, helper: str, subject: Type) -> str:
        """What goes before the arguments of a helper, which suspends if this function can."""
        name = f"{helper}_{subject.name}"
        return f"await {name}" if self.function.is_async else f"plain_{name}"

    def constant(self, want: Type) -> Node:
        number = self.random.choice([self.random.randrange(8), self.random.randrange(128)])
        if want.members:
            return fill(f"make_{want.name}({number})")
        return fill(str(number) if want is INT else f"({want.spelling}){number}")

    def leaf(self, scope: Scope, want: Type) -> Node:
        node = None
        if self.chance(0.85):
            node = self.read(scope, want) or self.converted_read(scope, want)
        node = node or self.constant(want)
        return fill(f"{self.call_of('get', want)}($)", node) if self.chance(0.15) else node

    def read(self, scope: Scope, want: Type) -> Node | None:
        place = self.find(scope.readable(), lambda part: part is want)
        return self.lvalue(scope, place) if place and self.chance(0.8) else None

    def converted_read(self, scope: Scope, want: Type) -> Node | None:
        place = self.find(scope.readable(), lambda part: not part.members)
        return self.convert(self.lvalue(scope, place), want) if place else None

    def convert(self, scalar: Node, want: Type) -> Node:
        template = f"({want.spelling})$" if want.kind is Kind.INTEGER else f"make_{want.name}($)"
        return fill(template, scalar)

    def conversion(self, scope: Scope, want: Type) -> Node | None:
        return self.convert(self.value(scope, self.random.choice(INTEGERS + FLOATS)), want)

    def arithmetic(self, scope: Scope, want: Type) -> Node | None:
        if want.kind is Kind.FLOATING:
            left, right = self.operands(scope, want, want)
            return fill("(($ + $) / 2)", left, right)
        template = self.random.choice([
            "($ + 1UL + $)", "($ - 1UL * $)", "(3UL * $ * $)", "($ ^ $)", "($ | $)", "($ < $)",
            "($ == $)", "($ >> ($ & 7))", "(~$ & $)", "MIX($, $)"])
        return self.convert(fill(template, *self.operands(scope, INT, LONG)), want)

    def logical(self, scope: Scope, want: Type) -> Node | None:
        template = self.random.choice(["($ && $)", "($ || $)", "($ && $)", "BOTH($, $)"])
        node = fill(template, self.condition(scope), self.condition(scope))
        return node if want is INT else self.convert(node, want)

    def exactly(self, node: Node, want: Type) -> Node:
        """Undoes the promotion of a narrow integer."""
        return self.convert(node, want) if want.kind is Kind.INTEGER and want is not INT else node

    def conditional(self, scope: Scope, want: Type) -> Node | None:
        if want.kind is Kind.INTEGER and self.chance(0.2):
            node = fill("($ ?: $)", self.value(scope, want), self.value(scope, want))
        else:
            node = fill(self.random.choice(["($ ? $ : $)"] * 3 + ["CHOOSE($, $, $)"]),
                        self.condition(scope), self.value(scope, want), self.value(scope, want))
        return self.exactly(node, want)

    def dead_operand(self, scope: Scope, want: Type) -> Node | None:
        template = self.random.choice([
            "(DEBUG ? $ : $)", "((void)sizeof($), $)", "__builtin_choose_expr(0, $, $)",
            "(DEBUG && ($, 1), $)"])
        dead = self.value(scope.unreachable().without_jumps(), want)
        return self.exactly(fill(template, dead, self.value(scope, want)), want)

    def comma(self, scope: Scope, want: Type) -> Node | None:
        return fill("($, $)", self.effect(scope), self.value(scope, want))

    def generic(self, scope: Scope, want: Type) -> Node | None:
        types = self.random.sample([INT, LONG, UCHAR, ULONG], self.random.randint(2, 3))
        chosen = self.random.choice(types)
        labels = [arm.spelling for arm in types]
        if self.chance(0.4):
            labels[self.random.randrange(len(labels))] = "default"
        form = self.random.choice([Expressions.value, Expressions.helper_call])
        arms = [fill(label + ": $", form(self, scope, want if arm is chosen or self.chance(0.8)
                                         else random_type(self.random)))
                for label, arm in zip(labels, types)]
        return fill("_Generic($, $)", self.leaf(scope, chosen), join(", ", arms))

    def repeating_macro(self, scope: Scope, want: Type) -> Node | None:
        """The argument may be written or run twice, so it has no labels and no effects."""
        if not self.function.is_async:
            return None
        self.operators_left = 0
        argument = self.leaf(scope, self.random.choice([INT, LONG, SHORT]))
        macro = self.random.choice(["FETCH", "TWICE", "LARGER"])
        return self.convert(fill(macro + "($)", argument), want)

    def helper_call(self, scope: Scope, want: Type) -> Node:
        if self.function.is_async and self.chance(0.1):
            return fill(f"await getters_{want.name}[$ % 3ull]($)", *self.operands(scope, INT, want))
        helper = self.random.choice(["get"] * 4 + ["later"])
        return fill(f"{self.call_of(helper, want)}($)", self.assignable(scope, want))

    def arguments(self, scope: Scope, callee: Signature) -> Node:
        nodes, parameters = [], list(callee.parameters)
        if parameters and parameters[0].is_pointer:
            target = parameters.pop(0).type
            address, storage = self.address(scope, target)
            nodes.append(address)
            scope = scope.freeze(storage)
        wanted = [("$", p.type) for p in parameters]
        wanted += [(f"{LENGTH} + ($ & 1), (const void *)cells", INT)] * bool(callee.grid)
        wanted += [("$", INT)] * bool(callee.extras)
        wanted += [("$" if p.type.members else f"({p.type.spelling})$", p.type)
                   for p in callee.extras]
        values = self.operands(scope, *(want for _, want in wanted))
        return join(", ", nodes + [fill(form, value) for (form, _), value in zip(wanted, values)])

    def address(self, scope: Scope, target: Type) -> tuple[Node, str]:
        """A pointer, computed with no effects or reads, to something writable; and its storage."""
        variables = [v for v in scope.writable() if v.is_addressable]
        if place := self.find(variables, lambda part: part is target):
            variable, path, _ = place
            index = str(self.random.randrange(LENGTH))
            return fill(f"&{variable.text}{path.replace('$', index)}"), variable.storage
        return fill(f"&({target.spelling}){{{self.random.randrange(2)}}}"), ""

    def function_call(self, scope: Scope, want: Type) -> Node | None:
        callees = [callee for callee in self.callees if not callee.yields]
        if not callees or self.function.yields or not scope.may_output:
            return None
        callee = self.random.choice(callees)
        name = f"{callee.name}_pointer" if self.chance(0.2) else callee.name
        is_awaited = callee.is_async
        if self.function.is_async and not is_awaited and not callee.extras and self.chance(0.5):
            name, is_awaited = f"{callee.name}_converted", True
        call = fill(f"{'await ' * is_awaited}{name}($)", self.arguments(scope, callee))
        if not callee.result:
            return fill("($, $)", call, self.leaf(scope, want))
        if callee.result is want:
            return call
        return self.convert(self.digest(call, callee.result), want)

    def digest(self, node: Node, source: Type) -> Node:
        """An integer that depends on all of the value."""
        return node if source.kind is Kind.INTEGER else fill(f"digest_{source.name}($)", node)

    def exchange(self, scope: Scope, want: Type) -> Node | None:
        """The callee uses the object while it is suspended, and its result may go there too."""
        address, storage = self.address(scope, want)
        call = fill(f"{self.call_of('exchange', want)}($, $)", address,
                    self.assignable(scope.freeze(storage), want))
        return fill("($ = $)", str(address)[1:], call) if storage and self.chance(0.3) else call

    def compound_literal(self, scope: Scope, want: Type) -> Node | None:
        braces = self.initialiser(scope, want)
        literal = fill(f"({want.spelling})" + ("$" if want.members else "{$}"), braces)
        template = self.random.choice(["($)", f"(*{self.call_of('locate', want)}(&$))"])
        return fill(template, literal)

    def member_of_value(self, scope: Scope, want: Type) -> Node | None:
        whole = self.random.choice(STRUCTS)
        found = [(path, part) for path, part in paths(whole)
                 if path and (part is want or not part.members)]
        path, part = self.random.choice(found)
        left, right = scope.split(self.random, 2)
        node = fill("($)$", self.value(left, whole), self.follow(right, path))
        return node if part is want else self.convert(node, want)

    def array_argument(self, scope: Scope, want: Type) -> Node | None:
        """An array in a temporary must last while the other argument and the callee suspend."""
        left, right = scope.split(self.random, 2)
        if self.chance(0.7):
            cells = fill("($).cell", self.value(left, ROW))
        else:
            cells = fill(f"(short[{LENGTH}])$", self.initialiser(left, SHORTS))
        call = fill(f"{self.call_of('sum', SHORTS)}($, $)", cells, self.integer(right))
        return self.convert(call, want)

    def variadic_call(self, scope: Scope, want: Type) -> Node | None:
        count = self.random.randint(1, 3)
        terms = [fill("(long)$", term) for term in self.operands(scope, *[LONG] * count)]
        return self.convert(fill(f"{self.call_of('tally', LONG)}({count}, $)", join(", ", terms)),
                            want)

    def measure(self, scope: Scope, want: Type) -> Node | None:
        """What only the lengths in a variable's type can tell."""
        if not (arrays := [v for v in scope.variables if v.rank]):
            return None
        array = self.random.choice(arrays)
        depth = self.random.randrange(array.rank)
        part = array.whole + "[1]" * depth
        if depth and self.chance(0.3):  # the operand is evaluated, since its length is variable
            return self.convert(fill(f"sizeof({part[:-3]}[$ & 1])",
                                     self.integer(scope.without_jumps())), want)
        template = self.random.choice([
            "sizeof $", "COUNT($)", "sizeof(__typeof__($))", "((char *)(&$ + 1) - (char *)$)"])
        return self.convert(fill(template.replace("$", part)), want)

    def store(self, scope: Scope, place: Place) -> Node:
        variable, _, part = place
        left, right = scope.freeze(variable.storage).split(self.random, 2)
        templates = ["$ = $"]
        if part.kind in (Kind.INTEGER, Kind.BIT_FIELD):
            if not part.can_overflow and self.chance(0.15):
                return fill(self.random.choice(["$++", "--$"]), self.lvalue(left, place))
            templates += ["$ ^= $", "$ += 1UL * $", "$ -= 3UL * $", "ADD($, $)"]
        return fill(self.random.choice(templates), self.lvalue(left, place),
                    self.assignable(right, part))

    def assignment(self, scope: Scope, want: Type) -> Node | None:
        place = self.find(scope.writable(), lambda part: part is want or not part.members)
        if not place:
            return None
        node = fill("($)", self.store(scope, place))
        return node if place[2] is want else self.convert(node, want)

    def effect(self, scope: Scope) -> Node:
        place = self.find(scope.writable(), lambda part: part.kind is not Kind.ARRAY)
        if place and self.chance(0.75):
            return self.store(scope, place)
        if self.function.is_async and self.chance(0.5):
            return fill(self.random.choice(["await maybe_suspend()", "PAUSE()"]))
        return fill("(void)$", self.value(scope, random_type(self.random)))

    def embedded_statements(self, scope: Scope, want: Type) -> Node | None:
        return self.statement_expression(replace(scope, computed_jumps=()), want)

    FORMS: dict[Callable[["Expressions", Scope, Type], Node | None], float] = {
        helper_call: 8, arithmetic: 5, logical: 4, conditional: 3, generic: 3, function_call: 3,
        embedded_statements: 3, assignment: 2, comma: 1, conversion: 1, dead_operand: 1,
        repeating_macro: 1, exchange: 1.5, compound_literal: 1.5, member_of_value: 2,
        array_argument: 1.5, variadic_call: 1, measure: 4,
    }
