"""A seed's functions, and the C file that runs some of them and prints a checksum for each."""
import re
from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from datatypes import LENGTH
from prelude import AFTER, BEFORE, MAX_YIELDS, OPENING
from signature import Signature, random_signature
from statements import Statements
from tree import Node, indent

FUNCTIONS = 200  # for each seed
BATCH = 20  # checks in one coroutine, which is cheaper than one for each


@dataclass(frozen=True, eq=False)
class Function:
    signature: Signature
    body: Node

    @property
    def name(self) -> str:
        return self.signature.name


def invent(seed: int) -> list[Function]:
    random = Random(seed)
    signatures = [random_signature(random, f"f{number}") for number in range(FUNCTIONS)]
    functions = []
    for caller in signatures:
        callees = [callee for callee in signatures
                   if callee.rank < caller.rank and (caller.is_async or not callee.is_async)]
        functions.append(Function(caller, Statements(random, caller, callees).body()))
    return functions


def check(function: Signature) -> str:
    """A loop that calls the function in each turn, and notes all that it gives back."""
    arguments, setup, notes = [], "", ""
    for parameter in function.parameters:
        setup += f"{parameter.type.declare(parameter.name)} = make_{parameter.type.name}(input()); "
        arguments.append("&" * parameter.is_pointer + parameter.name)
        if parameter.is_pointer:
            notes += f" note(digest_{parameter.type.name}({parameter.name}));"
    arguments += [f"{LENGTH} + turn % 2", "(const void *)cells"] * bool(function.grid)
    arguments += ["0"] * bool(function.extras)
    for extra in function.extras:
        setup += f"{extra.type.declare(extra.name)} = make_{extra.type.name}(input()); "
        arguments.append(extra.name)
    call, destination = f"{function.name}({', '.join(arguments)})", ""
    if function.result:
        setup += function.result.declare("result") + "; "
        destination = "result = "
        notes += f" note(digest_{function.result.name}(result));"
    if function.yields:
        use = (f"int count = 0; {'await_' * function.is_async}foreach "
               f"({function.yields.declare('item')}, {call}) "
               f"{{ note(item); scribble(); if (++count == {MAX_YIELDS}) break; }}")
    elif function.is_async and function.is_root:
        use = f"RUN({destination}{call});"
    else:
        use = f"{destination}{'await ' * function.is_async}{call};"
    return f'    while (next_turn("{function.name}")) {{ {setup}{use}{notes} }}\n'


def driver(chosen: list[Function]) -> str:
    text, runs = "", "    COUNT_BLOCKS();\n"
    for start in range(0, len(chosen), BATCH):
        checks = "".join(check(function.signature) for function in chosen[start:start + BATCH])
        text += f"static async void checks{start}(void) {{\n{checks}}}\n"
        runs += f"    RUN(checks{start}());\n"
    return f"{text}int main(void) {{\n{runs}}}\n"


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def closure(roots: Iterable[str], definitions: dict[str, str]) -> set[str]:
    """The roots, and all that their definitions name, directly or not."""
    found, pending = set(), set(roots)
    while pending:
        found.add(name := pending.pop())
        pending |= words(definitions.get(name, "")) - found
    return found


def callers(functions: list[Function], callees: list[Function]) -> list[Function]:
    """The callees, and every function that may reach one of them."""
    found = list(callees)
    for function in sorted(functions, key=lambda f: f.signature.rank):
        names = {f.name + suffix for f in found for suffix in ("", "_pointer", "_converted")}
        if names & words(str(function.body)):
            found.append(function)
    return found


class Program:
    """The chosen functions and what they need, in the order of `functions`.

    So about half of the callees are defined after their callers.
    """

    def __init__(self, functions: list[Function], chosen: list[Function]) -> None:
        self.chosen = chosen
        pointers = {f"{f.name}_pointer":
                    f"static {f.signature.declare(f'(*{f.name}_pointer)')} = {f.name};"
                    for f in functions}
        pointers |= {f"{f.name}_converted":
                     f"static async {f.signature.declare(f'(*{f.name}_converted)')} = {f.name};"
                     for f in functions if not f.signature.is_async}
        bodies = {f.name: f"{f.signature.head} {indent(str(f.body))}" for f in functions}
        ending = driver(chosen)
        definitions = BEFORE | AFTER | pointers | bodies
        needed = closure(words(OPENING + "\n" + ending), definitions)
        self.functions = [f for f in functions if f.name in needed]

        def those_needed(table: dict[str, str]) -> list[str]:
            return [text for name, text in table.items() if name in needed]

        prototypes = [f.signature.head + ";" for f in self.functions]
        opening = [OPENING, *those_needed(BEFORE), *prototypes, *those_needed(pointers)]
        lines = "\n".join(opening).splitlines()
        self.owner_of_line: dict[int, Function] = {}
        for function in self.functions:
            for line in ["", *bodies[function.name].splitlines()]:
                lines.append(line)
                self.owner_of_line[len(lines)] = function
        self.text = "\n".join([*lines, "", *those_needed(AFTER), ending])
