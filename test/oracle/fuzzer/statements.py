"""Random declarations and statements, and from them a function's body.

Every loop and backward jump has a counter that nothing else writes, so every program ends. No jump
passes an initialiser whose variable is read afterwards. To add a form, write a method that returns
None where it does not fit, and give it a weight in `DECLARATIONS` or `STATEMENTS`.
"""
import re
from collections.abc import Callable
from dataclasses import replace
from random import Random

from datatypes import ARRAYS, INT, LENGTH, SHORTS, Kind, Type
from expressions import Expressions, Menu
from scope import OUTPUT, Scope, Variable
from signature import NAMES, Signature, random_type
from tree import STATEMENT, Node, fill, join

Declared = tuple[Node, Scope] | None
MAX_DEPTH = 4
# gcc 12 loses the value of a statement expression that declares a variable array after a label.
LABEL_AND_ARRAY = re.compile(r"(?s).*\w:.*spread\(")
GLOBALS = tuple(Variable(name, INT, name, is_mutable=False, is_addressable=False)
                for name in NAMES[:2])


def counter(name: str, of_type: Type = INT) -> Variable:
    return Variable(name, of_type, name, is_mutable=False, is_addressable=False)


def removable(node: Node) -> Node:
    return Node([node, "\n"], simplest="")


class Statements(Expressions):
    def __init__(self, random: Random, function: Signature, callees: list[Signature]) -> None:
        super().__init__(random, function, callees)
        self.declaration_menu = Menu(random, self.DECLARATIONS)
        self.statement_menu = Menu(random, self.STATEMENTS)
        self.statements_left = random.choice([2, 3, 3, 4, 4, 5, 6, 8])
        self.names_made = 0
        self.has_computed_goto = False

    def body(self) -> Node:
        scope = Scope(GLOBALS, jumps=("return",))
        for parameter in self.function.parameters:
            scope = scope.declare(parameter)
            if self.chance(0.25):
                scope = scope.without(parameter.name)
                scope = replace(scope, dormant=(*scope.dormant, parameter))
        opening = ""
        if self.function.grid:
            way = self.random.choice(["$", "(&$)[1]"])
            grid = replace(counter("grid", SHORTS), is_pointer=True, rank=1, way=way)
            scope = scope.declare(grid)
            opening += "width = 0;\n" * self.chance(0.5)
        if self.function.extras:
            opening += "va_list list;\nva_start(list, last);\n"
            for extra in self.function.extras:
                spelling = extra.type.spelling
                opening += f"{spelling} {extra.name} = va_arg(list, {spelling});\n"
                scope = scope.declare(extra)
            opening += self.random.choice(["va_end(list);\n", "defer { va_end(list); }\n"])
        items, scope = self.items(scope, self.statements_left)
        self.operators_left = 2
        return fill("{\n$$$\n}", opening, items, self.return_statement(scope))

    def fresh(self, stem: str) -> str:
        self.names_made += 1
        return f"{stem}{self.names_made}"

    def items(self, scope: Scope, count: int) -> tuple[Node, Scope]:
        """The inside of a block, and the scope at its end."""
        nodes, outer = [], scope.variables
        for position in range(count):
            if position and scope.depth and self.statements_left <= 0:
                break
            self.operators_left = self.random.randint(0, 2)
            declared = None
            if self.chance(0.6 if position == 0 and count > 1 else 0.25):
                declared = self.declaration_menu.pick()(self, scope)
            node, scope = declared or (self.statement(scope), scope)
            nodes.append(removable(node))
        for variable in scope.readable():
            is_own = variable not in outer or (not scope.depth and variable not in GLOBALS)
            if is_own and self.chance(0.7) and scope.may_output:
                nodes.append(removable(self.output(fill(variable.text), variable.type)))
        return join("", nodes), scope

    def inside(self, scope: Scope) -> Scope:
        return replace(scope.deeper(), taken=frozenset())

    def block(self, scope: Scope) -> Node:
        items, _ = self.items(self.inside(scope), self.random.randint(1, 3))
        return Node(["{\n", items, "}"], STATEMENT, "{}")

    def branch(self, scope: Scope) -> Node:
        return self.block(scope) if self.chance(0.7) else self.statement(scope.deeper())

    def statement(self, scope: Scope) -> Node:
        self.statements_left -= 1
        self.operators_left = self.random.randint(0, 3 if self.statements_left > 0 else 1)
        node = None
        while not node:
            if self.statements_left > 0 and scope.depth < MAX_DEPTH:
                node = self.statement_menu.pick()(self, scope)
            else:
                node = self.random.choice(self.SIMPLE)(self, scope)
        return Node([node], STATEMENT, ";")

    def statement_expression(self, scope: Scope, want: Type) -> Node | None:
        if scope.depth >= MAX_DEPTH:
            return None
        operators_left = self.operators_left
        items, inner = self.items(self.inside(scope), self.random.randint(1, 2))
        self.operators_left = operators_left
        if LABEL_AND_ARRAY.match(str(items)):
            return None
        # Clang folds a constant one in a condition, and forgets its cleanups.
        return fill('({\n__asm__("");\n$$;\n})', items, self.value(inner, want))

    # Declarations

    def new_variable(self, scope: Scope, of_type: Type | None = None) -> Variable:
        names = [name for name in NAMES if name not in scope.taken]
        name = self.random.choice(names) if names else self.fresh("extra")
        if not of_type:
            of_type = self.random.choice(ARRAYS) if self.chance(0.15) else random_type(self.random)
        return Variable(name, of_type, name)

    def define(self, scope: Scope, variable: Variable, template: str = "$") -> tuple[Node, Scope]:
        """The template adds specifiers and attributes to the declarator."""
        value = self.initial_value(scope.without(variable.name), variable.type)
        node = fill(template + " = $;", variable.type.declare(variable.name), value)
        return node, scope.declare(variable)

    def plain_variable(self, scope: Scope) -> Declared:
        return self.define(scope, self.new_variable(scope))

    def two_variables(self, scope: Scope) -> Declared:
        of_type, nodes = random_type(self.random), []
        for _ in range(2):
            variable = self.new_variable(scope, of_type)
            value = self.initial_value(scope.without(variable.name), of_type)
            nodes.append(fill(variable.name + " = $", value))
            scope = scope.declare(variable)
        return fill(of_type.spelling + " $, $;", *nodes), scope

    def late_variable(self, scope: Scope) -> Declared:
        variable = self.new_variable(scope, random_type(self.random))
        before = scope.without(variable.name)
        between, value = self.statement(before.deeper()), self.assignable(before, variable.type)
        template = f"{variable.type.declare(variable.name)};\n$\n{variable.name} = $;"
        return fill(template, between, value), scope.declare(variable)

    def qualified_variable(self, scope: Scope) -> Declared:
        variable = self.new_variable(scope, random_type(self.random))
        word = "const"
        if not variable.type.members:
            word = self.random.choice(["const", "volatile", "register"])
        variable = replace(variable, is_addressable=False, is_mutable=word != "const")
        return self.define(scope, variable, word + " $")

    def attributed_variable(self, scope: Scope) -> Declared:
        variable, alignment = self.new_variable(scope), self.random.choice([16, 32, 64])
        if self.chance(0.3):
            return self.define(scope, variable, "$ __attribute__((unused))")
        node, scope = self.define(scope, variable, self.random.choice([
            f"_Alignas({alignment}) $", f"$ __attribute__((aligned({alignment})))",
            f"__attribute__((unused, __aligned__({alignment}))) $", f"ALIGNED({alignment}) $"]))
        return fill(f"$\ncheck_alignment(&{variable.name}, {alignment});", node), scope

    def inferred_variable(self, scope: Scope) -> Declared:
        variable = self.new_variable(scope, random_type(self.random))
        spelling, alias = variable.type.spelling, self.fresh("type")
        specifier = self.random.choice([f"typedef {spelling} {alias};\n{alias}",
                                        f"__typeof__({variable.type.zero})", "__auto_type"])
        # Compilers differ on the qualifiers that __auto_type keeps, and a call has none.
        form = self.helper_call if specifier == "__auto_type" else self.value
        value = form(scope.without(variable.name), variable.type)
        return fill(f"{specifier} {variable.name} = $;", value), scope.declare(variable)

    def static_or_enumerator(self, scope: Scope) -> Declared:
        name, number = self.new_variable(scope).name, self.random.randrange(100)
        if self.chance(0.5) or self.function.yields:
            template = self.random.choice(["enum { $ = $ };", "static const int $ = $;"])
            return fill(template, name, str(number)), scope.declare(counter(name))
        name = self.fresh("kept")
        return fill(f"static int {name} = {number};"), scope.declare(Variable(name, INT, OUTPUT))

    def pointer(self, scope: Scope) -> Declared:
        variables = [v for v in scope.writable() if v.is_addressable]
        place = self.find(variables, lambda part: part.kind not in (Kind.ARRAY, Kind.BIT_FIELD))
        name = self.fresh("pointer")
        if place and self.chance(0.7):
            target, storage = place[2], place[0].storage
            address = fill("&$", self.lvalue(scope, place))
        else:
            target, storage = random_type(self.random), name
            address = fill(f"&({target.spelling})" + ("$" if target.members else "{$}"),
                           self.initialiser(scope, target))
        return (fill(f"{target.spelling} *{name} = $;", address),
                scope.declare(Variable(name, target, storage, is_pointer=True)))

    def lengths(self, scope: Scope, rank: int) -> list[Node]:
        return [fill(self.random.choice([f"{LENGTH} + ($ & 1)", "LONGER($)"]),
                     fill("vary($)", self.integer(own)))
                for own in scope.without_jumps().split(self.random, rank)]

    def way_into(self, rank: int) -> str:
        way = "$"
        for _ in range(rank - 1):
            step = self.random.choice(["$[@]", "(*($ + @))", "(&$[@ + 1])[-1]"])
            way = step.replace("@", str(self.random.randrange(LENGTH))).replace("$", way)
        return way

    def variable_array(self, scope: Scope) -> Declared:
        rank = self.random.choice([1, 1, 2, 2, 3])
        array = replace(self.new_variable(scope, self.random.choice(ARRAYS)), rank=rank,
                        way=self.way_into(rank))
        name, element, alias = array.name, array.type.spelling, self.fresh("type")
        outer, *inner = lengths = self.lengths(scope.without(name), rank)
        brackets = "[$]" * len(inner)
        node = self.random.choice([
            fill(f"{element} {name}[$]{brackets};", *lengths),
            fill(f"{element} {name}[$]{brackets}, *{alias} = (void *){name};", *lengths),
            fill(f"ARRAY({element}, {name}, $){brackets};", *lengths),
            fill(f"ALIGNED(64) {element} ({name})[$]{brackets};\ncheck_alignment({name}, 64);",
                 *lengths),
            fill(f"typedef {element} {alias}[$]{brackets};\n{alias} {name};", *lengths),
            fill(f"typedef {element} {alias}{brackets};\n{alias} {name}[$];", *inner, outer)])
        return fill(f"$\nspread({name}, sizeof {name});", node), scope.guarded().declare(array)

    def pointer_to_variable_array(self, scope: Scope) -> Declared:
        """It sees an array's memory with other lengths, or that of alloca."""
        name, alias = self.fresh("rows"), self.fresh("type")
        arrays = [v for v in scope.writable() if v.rank and not v.is_pointer]
        if arrays and self.chance(0.7):
            array = self.random.choice(arrays)
            rank = self.random.randint(1, array.rank)
            part = array.name + "[1]" * (array.rank - rank)
            lengths = [fill(f"COUNT({part}{'[0]' * depth})") for depth in range(rank)]
            value, setup = self.random.choice([f"&{part}", f"(void *){part}"]), ""
            pointer = replace(array, name=name)
        else:
            rank = self.random.randint(1, 2)
            lengths, value = self.lengths(scope, rank), f"alloca(2 * sizeof *{name})"
            setup = f"\nspread({name}, 2 * sizeof *{name});\n" + self.random.choice([
                "", f"{name}++;", f"{name} = {name} + 1;", f"{name} += 2;\n--{name};"])
            pointer = Variable(name, self.random.choice(ARRAYS), name)
        element, brackets = pointer.type.spelling, "[$]" * rank
        head = self.random.choice([f"{element} (*{name}){brackets}",
                                   f"typedef {element} {alias}{brackets};\n{alias} *{name}",
                                   f"typedef {element} (*{alias}){brackets};\n{alias} {name}"])
        template = head + self.random.choice([" = ", f";\n{name} = "]) + f"{value};{setup}"
        pointer = replace(pointer, is_pointer=True, rank=rank, way=self.way_into(rank))
        return fill(template, *lengths), scope.guarded().declare(pointer)

    def cleanup_variable(self, scope: Scope) -> Declared:
        if self.function.yields or not scope.may_output:
            return None
        variable = self.new_variable(scope, random_type(self.random))
        release = f"release_{variable.type.name}"
        return self.define(scope.guarded(), variable, self.random.choice([
            f"$ __attribute__((cleanup({release})))", f"CLEANUP({release}) $"]))

    def defer(self, scope: Scope) -> Declared:
        if scope.depth >= MAX_DEPTH:
            return None
        inner = replace(scope.without_jumps(), in_defer=True)
        items, _ = self.items(self.inside(inner.freeze(OUTPUT) if self.function.yields else inner),
                              self.random.randint(1, 2))
        return fill("defer {\n$}", items), scope.guarded()

    # Statements

    def output(self, node: Node, source: Type) -> Node:
        if self.function.yields:
            return fill(f"yield(({self.function.yields.spelling})$);", self.digest(node, source))
        return fill("note($);", self.digest(node, source))

    def output_statement(self, scope: Scope) -> Node | None:
        source = random_type(self.random)
        return self.output(self.value(scope, source), source) if scope.may_output else None

    def expression_statement(self, scope: Scope) -> Node | None:
        return fill("$;", self.effect(scope))

    def return_statement(self, scope: Scope) -> Node:
        result = self.function.result
        return fill("return $;", self.assignable(scope, result)) if result else fill("return;")

    def jump(self, scope: Scope) -> Node | None:
        if not scope.jumps:
            return None
        jumps = scope.jumps + scope.computed_jumps
        text = self.random.choice(jumps + jumps[1:] * 2)
        return self.return_statement(scope) if text == "return" else fill(text)

    def conditional_jump(self, scope: Scope) -> Node | None:
        jump = self.jump(scope)
        template = self.random.choice(["if ($) $", "if ($) { $ }", "WHEN($) $"])
        return jump and fill(template, self.condition(scope), jump)

    def if_statement(self, scope: Scope) -> Node | None:
        if self.chance(0.5):
            return fill("if ($) $", self.condition(scope), self.branch(scope))
        return fill("if ($) $ else $", self.condition(scope), self.block(scope), self.branch(scope))

    def dead_branch(self, scope: Scope) -> Node | None:
        head = self.random.choice(["if (0)", "if (DEBUG)", "if (sizeof(int) == 1)", "while (0)",
                                   "if (1) {} else", "for (; DEBUG;)"])
        return fill(head + " $", self.block(scope.unreachable()))

    def dead_tail(self, scope: Scope) -> Node | None:
        jump = self.jump(scope)
        return jump and fill("if ($) {\n$\n$\n}", self.condition(scope), jump,
                             self.block(scope.unreachable()))

    def loop(self, scope: Scope) -> Node | None:
        lap, laps = f"i{self.random.randrange(2)}", self.random.randint(1, 3)
        inner = scope.declare(counter(lap)).loop_head()
        test = Node([" && ", self.condition(inner)] if self.chance(0.6) else [], simplest="")
        step = Node([", ", self.effect(inner)] if self.chance(0.25) else [], simplest="")
        body = self.branch(inner.with_jumps("break;", "continue;"))
        return self.random.choice([
            fill(f"for (int {lap} = 0; {lap} < {laps}$; {lap}++$) $", test, step, body),
            fill(f"{{\nint {lap} = 0;\nwhile ({lap}++ < {laps}$) $\n}}", test, body),
            fill(f"{{\nint {lap} = 0;\ndo $ while (++{lap} < {laps}$);\n}}", body, test),
            fill(f"REPEAT({lap}, {laps}) $", body)])

    def endless_loop(self, scope: Scope) -> Node | None:
        lap, end = self.fresh("lap"), self.fresh("end")
        head = self.random.choice(["for (;;)", "while (1)", "FOREVER"])
        body = self.block(scope.loop_head().with_jumps("continue;", f"goto {end};"))
        return fill(f"{{\nint {lap} = 0;\n{head} {{\nif ({lap}++ == 2) goto {end};\n$\n}}\n"
                    f"$\n{end}:;\n}}", body, self.block(scope.unreachable()))

    def switch(self, scope: Scope) -> Node | None:
        subject = self.integer(scope.loop_head())
        inner = scope.with_jumps("break;")
        labels = self.random.sample(["case 0", "case 1", "case 2 ... 3", "default"],
                                    self.random.randint(1, 3))
        arms = [removable(self.block(inner.unreachable()))] if self.chance(0.15) else []
        for label in labels:
            template = self.random.choice([
                "$: $", "$: $\nbreak;", "$: $\nbreak;", "if (0) {\n$: $\n}"])
            arms.append(removable(fill(template, label, self.branch(inner))))
        return fill("switch ($ & 3) {\n$}", subject, join("", arms))

    def forward_goto(self, scope: Scope) -> Node | None:
        label = self.fresh("ahead")
        inner = scope.with_jumps(f"goto {label};")
        return fill(f"{{\nif ($) goto {label};\n$\n{label}: $\n}}", self.condition(scope),
                    self.branch(inner), self.statement(scope.deeper()))

    def goto_into_block(self, scope: Scope) -> Node | None:
        """It also passes a declaration, whose variable gets its value after the label."""
        label, lap = self.fresh("within"), self.fresh("lap")
        head = self.random.choice(["if (0)", "if (1)", f"for (; {lap} < 2; {lap}++)"])
        condition, inner = self.condition(scope), self.inside(scope)
        variable = self.new_variable(inner, random_type(self.random))
        before = inner.without(variable.name)
        skipped, value = self.statement(before), self.assignable(before, variable.type)
        rest, _ = self.items(inner.declare(variable), 1)
        return fill(f"{{\nint {lap} = 0;\nif ($) goto {label};\n{head} {{\n"
                    f"{variable.type.declare(variable.name)};\n$\n{label}: {variable.name} = $;\n"
                    "$}\n}", condition, skipped, value, rest)

    def backward_goto(self, scope: Scope) -> Node | None:
        label, lap = self.fresh("again"), self.fresh("lap")
        jump = f"{{ if ({lap}++ < 2) goto {label}; }}"
        items, _ = self.items(self.inside(scope).with_jumps(jump), self.random.randint(1, 3))
        return fill(f"{{\nint {lap} = 0;\n{label}:;\n${jump}\n}}", items)

    def computed_goto(self, scope: Scope) -> Node | None:
        """One to a function, since a compiler assumes that each may reach all such labels."""
        if self.has_computed_goto or scope.in_defer:
            return None
        self.has_computed_goto = True
        table, first, second = self.fresh("table"), self.fresh("first"), self.fresh("second")
        storage = self.random.choice(["static ", ""])
        index = self.integer(scope.without_jumps())
        arm = self.branch(replace(scope, computed_jumps=(f"goto *{table}[1];",)))
        return fill(f"{{\n{storage}void *const {table}[] = {{&&{first}, &&{second}}};\n"
                    f"goto *{table}[$ & 1];\n{first}: $\n{second}: $\n}}",
                    index, arm, self.statement(scope.deeper()))

    def long_jump(self, scope: Scope) -> Node | None:
        if scope.in_defer:
            return None
        buffer, stage = self.fresh("buffer"), self.fresh("stage")
        progress = Variable(stage, INT, stage, is_addressable=False)
        depth = self.random.choice([0, 1, 2, 40])
        throws = [f"longjmp({buffer}, 1);", f"{self.call_of('throw', INT)}({buffer}, {depth});"]
        inner = scope.freeze_locals().declare(progress).with_jumps(*throws)
        items, _ = self.items(self.inside(inner), self.random.randint(1, 3))
        body = fill("{\n$$}", items, removable(fill(self.random.choice([*throws, ""]))))
        handler = self.block(scope.declare(progress))
        node = self.random.choice([
            fill(f"if (!setjmp({buffer})) $ else $", body, handler),
            fill(f"if (setjmp({buffer}) != 0) $ else $", handler, body),
            fill(f"TRY({buffer}) $ else $", body, handler)])
        return fill(f"{{\njmp_buf {buffer};\nvolatile int {stage} = 0;\n$\n}}", node)

    def generator_call(self, scope: Scope, callee: Signature) -> Node:
        head = scope.without_jumps()
        arguments = self.arguments(head.freeze(OUTPUT) if self.function.yields else head, callee)
        return fill(callee.name + "($)", arguments)

    def foreach(self, scope: Scope) -> Node | None:
        if not (callees := [callee for callee in self.callees if callee.yields]):
            return None
        callee, lap = self.random.choice(callees), self.fresh("lap")
        item = self.new_variable(self.inside(scope), callee.yields)
        call = self.generator_call(scope.without(item.name), callee)
        if not self.function.is_async and not self.function.yields:  # see docs/longjmp.md: it leaks
            scope = replace(scope, jumps=tuple(j for j in scope.jumps if "(buffer" not in j))
        body = self.block(scope.guarded().declare(item).with_jumps("break;", "continue;"))
        return fill(f"{{\nint {lap} = 0;\n{'await_' * callee.is_async}foreach "
                    f"({item.type.declare(item.name)}, $) {{\nscribble();\n"
                    f"if ({lap}++ == 3) break;\n$\n}}\n}}", call, body)

    def yield_from(self, scope: Scope) -> Node | None:
        callees = [c for c in self.callees if c.yields and c.yields is self.function.yields]
        if not callees or not scope.may_output:
            return None
        return fill("yield_from($);", self.generator_call(scope, self.random.choice(callees)))

    DECLARATIONS: dict[Callable[["Statements", Scope], Declared], float] = {
        plain_variable: 8, two_variables: 1, late_variable: 1, qualified_variable: 1.5,
        attributed_variable: 1.5, inferred_variable: 1, static_or_enumerator: 1, pointer: 3,
        cleanup_variable: 2, defer: 3, variable_array: 3, pointer_to_variable_array: 2,
    }
    SIMPLE: list[Callable[["Statements", Scope], Node | None]] = [
        expression_statement, expression_statement, output_statement, conditional_jump]
    STATEMENTS: dict[Callable[["Statements", Scope], Node | None], float] = {
        expression_statement: 8, output_statement: 4, conditional_jump: 2, block: 2,
        if_statement: 2, dead_branch: 2, dead_tail: 1, loop: 4, endless_loop: 0.7, switch: 1,
        forward_goto: 0.7, goto_into_block: 0.7, backward_goto: 0.7, computed_goto: 0.4,
        foreach: 1.5, yield_from: 3, long_jump: 1.5,
    }
