"""gdb commands for programs built with cawait. Load with `source cawait-gdb.py`; see `help caw`.

Everything here reads memory and debug information and calls nothing in the program, so it works on
a core file too. The walks mirror those of caw_dump_tasks.
"""
import re
from typing import Any, Iterator, NamedTuple, Optional

import gdb
from gdb.FrameDecorator import FrameDecorator

Value = Any
Frame = Any

BODY = "_co_body"
WRAPPER = re.compile(r".*_co_(start|step|enter|code|pull|run|advance|call|next|stop|prepare|place"
                     r"|make|new|init|resume|send|throw|close|result|discard)(_abi\d+_\w+)?$|caw__")
MOST_FRAMES = 200
MOST_STEPS = 5000

# Of caw_coro's flags and host_flags, a region's kind, and a site's callee.
FINISHED = 2
CANCELLED, TASK, DEEP, POLLED = 1, 2, 4, 16
REGION_GROUP = 4
NOT_EMBEDDED, IN_GENERATOR = 0xffffffff, 0xfffffffe


def pointer(address: int, type_name: str) -> Value:
    return gdb.Value(address).cast(gdb.lookup_type(type_name).pointer())


def container(address: int, type_name: str, member: str) -> Value:
    return pointer(address - gdb.lookup_type(type_name)[member].bitpos // 8, type_name)


def text(value: Value) -> str:
    return str(value.string(errors="replace"))


def blocks_around(block: Any) -> Iterator[Any]:
    """From a block out to that of its function."""
    while block:
        yield block
        block = None if block.function else block.superblock


class Variable(NamedTuple):
    """An entry of CAW__VARIABLES."""
    name: str
    field: str
    first_line: int
    last_line: int
    saved_in: list[int]


def variables_in(block: Any, line: int) -> Optional[list[Variable]]:
    """Those of a body that have a field and are in scope, innermost first; None with no table."""
    tables = [symbol for around in blocks_around(block) for symbol in around
              if symbol.name == "caw_variables"]
    if not tables or tables[0].value().is_optimized_out:
        return None
    found = []
    for entry in text(tables[0].value()).split(", "):
        name, field, *ranges = entry.split()
        (first, last), *runs = (map(int, each.split("-")) for each in ranges)
        if first <= line <= last:
            states = [state for low, high in runs for state in range(low, high + 1)]
            found.append(Variable(name, field, first, last, states))
    return sorted(found, key=lambda variable: -variable.first_line)


Locals = dict[str, Optional[Value]]


class Trace(NamedTuple):
    """A coroutine's place in its file's struct caw__traces."""
    table: Value
    first: int

    def site(self, state: int) -> Value:
        return self.table["sites"][self.first + state]

    def name(self) -> str:
        return text(self.table["names"] + self.site(0)["offset"])


def trace_of(head: Value) -> Trace:
    return Trace(head["type"]["traces"], int(head["type"]["trace"]))


class Suspended:
    """A coroutine that is not on the native stack."""

    def __init__(self, trace: Trace, address: int) -> None:
        self.address = address
        self.state = int(pointer(address, "unsigned int").dereference())
        self.site = trace.site(self.state)
        self.name, self.file = trace.name(), text(trace.table["files"][trace.site(0)["callee"]])
        self.line = int(self.site["line"])

    def body(self) -> Any:
        bodies = gdb.lookup_static_symbols(self.name + BODY)
        file_name = self.file.rpartition("/")[2]
        own = [body for body in bodies if body.symtab.filename.rpartition("/")[2] == file_name]
        return (own or bodies or [None])[0]

    def locals(self) -> Locals:
        body = self.body()
        if not body or not body.value().address:
            return {}
        block = gdb.block_for_pc(int(body.value().address))
        frame = gdb.Value(self.address).cast(body.type.fields()[0].type)
        found: Locals = {}
        for variable in variables_in(block, self.line) or []:
            if self.state in variable.saved_in or (
                    not variable.saved_in and (self.state or not variable.first_line)):
                found.setdefault(variable.name, frame[variable.field])
        return found


class Running:
    """A coroutine whose body is on the native stack."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        place = frame.find_sal()
        self.name = frame.name().removesuffix(BODY)
        self.file, self.line = place.symtab.filename if place.symtab else "?", place.line

    def co(self) -> Value:
        """The first parameter, which has another name if the user's code has a `co`."""
        outermost = list(blocks_around(self.frame.block()))[-1]
        return next(symbol for symbol in outermost if symbol.is_argument).value(self.frame)

    def is_passing_on(self) -> bool:
        """Whether it is only resuming a callee, so that its C locals cannot be trusted."""
        callee = self.frame.newer()
        name = (callee.name() or "") if callee else ""
        if self.co().is_optimized_out:
            return False
        if re.search("_co_(enter|body)$", name):
            resumes = self.frame.read_var("caw_resumes")
            return not resumes.is_optimized_out and bool(resumes)
        return bool(re.search("_co_(wait_)?step$", name))

    def locals(self) -> Locals:
        co, block = self.co(), self.frame.block()
        kept = [] if co.is_optimized_out else variables_in(block, self.line) or []
        state = int(co["caw_state"]) if self.is_passing_on() else None
        declared = [(variable.first_line, variable.name, co[variable.field]) for variable in kept
                    if not variable.saved_in or state in variable.saved_in]
        in_frame = {(line, name) for line, name, _ in declared}
        for symbol in (symbol for around in blocks_around(block) for symbol in around):
            is_co = symbol.is_argument and symbol.type == co.type
            is_ours = is_co or symbol.name.startswith("caw_")
            line = 0 if symbol.is_argument else symbol.line
            if ((symbol.is_variable or symbol.is_argument) and not is_ours and line <= self.line
                    and (line, symbol.name) not in in_frame):
                is_stale = state is not None and symbol.needs_frame
                declared.append((line, symbol.name, None if is_stale else symbol.value(self.frame)))
        found: Locals = {}
        for _, name, value in sorted(declared, key=lambda entry: -entry[0]):
            found.setdefault(name, value)
        return found


Coroutine = Any  # Suspended or Running


def embedded_in(trace: Trace, address: int) -> Iterator[Coroutine]:
    """What a bare frame holds, innermost first, and then the frame itself."""
    if not trace.table:
        return
    outer = Suspended(trace, address)
    inner, callee = address + int(outer.site["offset"]), int(outer.site["callee"])
    if outer.state and callee == IN_GENERATOR:
        yield from suspended_chain(pointer(inner, "struct caw__agen_run_co_wait")["gen"])
    elif outer.state and callee != NOT_EMBEDDED:
        yield from embedded_in(Trace(trace.table, callee), inner)
    yield outer


def frame_address(head: Value) -> int:
    return int(head) + int(head["type"]["frame_offset"])


def is_task(head: Value) -> bool:
    return bool(int(head["host_flags"]) & TASK)


def caller_of(head: Value) -> Optional[Value]:
    return None if is_task(head) else head["link"]


def suspended_leaf(root: Value) -> Optional[Value]:
    """Null or None while it is running, and once it has finished."""
    if not is_task(root):
        return root["link"]
    if int(root["flags"]) & FINISHED or root in map(running_root, open_loops()):
        return None
    return root["link"] if int(root["host_flags"]) & DEEP else root


def suspended_chain(root: Value) -> Iterator[Coroutine]:
    head = suspended_leaf(root)
    while head:
        yield from embedded_in(trace_of(head), frame_address(head))
        head = head["link"] if head != root else None


def native_frames(frame: Frame) -> Iterator[Frame]:
    while frame:
        yield frame
        frame = frame.older()


def is_body(frame: Frame) -> bool:
    return bool(frame.function() and frame.name().endswith(BODY))


def head_run_by(frame: Frame) -> Optional[Value]:
    """The header that a driver has resumed, if this is the function that it called for that."""
    if not frame.function() or not frame.name().endswith("_co_run"):
        return None
    head = frame.read_var("caw_head")
    return None if head.is_optimized_out else head


def running_chain() -> Iterator[Coroutine]:
    """The selected thread's bodies. A resume starts at the innermost frame with a header, so the
    callers of that one are found through its link."""
    frames = list(native_frames(gdb.newest_frame()))
    pointers = [Running(frame).co() for frame in frames if is_body(frame)]
    on_stack = {int(co) for co in pointers if not co.is_optimized_out}
    for frame in frames:
        if is_body(frame):
            yield Running(frame)
        head = head_run_by(frame)
        caller = caller_of(head) if head else None
        while caller and frame_address(caller) not in on_stack:
            yield from embedded_in(trace_of(caller), frame_address(caller))
            caller = caller_of(caller)


def thread_running(root: Value) -> Any:
    """Selects the thread that is running this root, and gives it; None if there is none."""
    for thread in gdb.selected_inferior().threads():
        thread.switch()
        for frame in native_frames(gdb.newest_frame()):
            head = head_run_by(frame)
            while head and head != root:
                head = caller_of(head)
            if head:
                return thread
    return None


def show_value(value: Optional[Value]) -> str:
    try:
        return "<not kept>" if value is None else str(value)
    except gdb.error as error:
        return f"<{error}>"


def print_locals(coroutine: Coroutine, indent: str) -> None:
    for name, value in coroutine.locals().items():
        print(f"{indent}{name} = {show_value(value)}")


def print_chain(chain: Iterator[Coroutine], indent: str, is_full: bool) -> int:
    count = 0
    for count, coroutine in enumerate(chain, 1):
        if count > MOST_FRAMES:
            print(f"{indent}... and more")
            break
        print(f"{indent}at {coroutine.name} ({coroutine.file}:{coroutine.line})")
        if is_full:
            print_locals(coroutine, indent + "    ")
    return count


def print_backtrace(root: Value, indent: str, is_full: bool) -> None:
    if suspended_leaf(root):
        print_chain(suspended_chain(root), indent, is_full)
        return
    thread, frame = gdb.selected_thread(), gdb.selected_frame()
    try:
        if thread_running(root):
            print_chain(running_chain(), indent, is_full)
        elif trace_of(root).table:
            print(f"{indent}in {trace_of(root).name()}")
    finally:
        thread.switch()
        frame.select()


class Loop:
    def __init__(self, loop: Value) -> None:
        self.loop = loop
        self.names = {}
        for i in range(int(loop["extras"]["bucket_count"])):
            extras = loop["extras"]["buckets"][i]
            while extras:
                if extras["name"]:
                    self.names[int(extras["task"])] = text(extras["name"])
                extras = extras["next"]

    def walk(self) -> Iterator[tuple[int, bool, Value]]:
        """(depth, whether it is a group, it), each before what it holds."""
        stack = [(-1, True, self.loop["top"].address)]
        while stack:
            depth, is_group, item = stack.pop()
            if depth >= 0:
                yield depth, is_group, item
            inside = list(children_of(item) if is_group else groups_of(item))
            stack += [(depth + 1, not is_group, inner) for inner in reversed(inside)]

    def root_of(self, task: Value) -> Optional[Value]:
        if task == self.loop["orphan_owner"].address:
            return None
        if int(task["root"]["host_flags"]) & POLLED:
            return pointer(int(task), "struct polled_task")["coro"]
        return task["root"].address

    def print_task(self, task: Value, indent: str, is_full: bool) -> None:
        root, flags = self.root_of(task), int(task["root"]["host_flags"])
        if root is None:
            if region_of(task)["owner"] == task:
                print("groups of generators whose first task has ended")
            return
        name = re.sub(r'[\x00-\x1f\x7f"\\]', lambda match: f"\\x{ord(match[0]):02x}",
                      self.names.get(int(task), ""))
        notes = [(name, f'"{name}"'), (task == self.loop["main"], "(main)"),
                 (flags & POLLED, "(polled)"), (flags & CANCELLED, "(cancelled)")]
        print(f"{indent}task {int(task):#x}", *(note for applies, note in notes if applies),
              condition_of(task, root))
        print_backtrace(root, indent + "    ", is_full)


def children_of(group: Value) -> Iterator[Value]:
    link = group["children"]["next"]
    while link != group["children"].address:
        yield container(int(link), "struct caw_task", "sibling")
        link = link["next"]


def region_of(task: Value) -> Value:
    link = task["root"]["link"]
    is_deep = int(task["root"]["host_flags"]) & DEEP
    return pointer(int(link["host"] if is_deep else link), "struct caw__region")


def groups_of(task: Value) -> Iterator[Value]:
    region = region_of(task)
    while region and region["owner"] == task:
        if int(region["kind"]) == REGION_GROUP:
            yield container(int(region), "struct caw_group", "region")
        region = region["outer"]


def condition_of(task: Value, root: Value) -> str:
    host = int(task["root"]["host"])
    if int(root["flags"]) & FINISHED:
        return "has ended"
    if host & 1:
        kind = pointer(host - 1, "struct caw_wait")["type"]
        words = "waits for " + (text(kind["name"]) if kind["name"] else "something")
        if "<caw_queue_describe>" in str(kind["describe"]):
            words += f" {int(pointer(host - 1, 'struct caw_waiter')['queue']):#x}"
        return words
    leaf = suspended_leaf(root)
    if not leaf:
        return "is running"
    is_unstarted = leaf == root and not pointer(frame_address(root), "unsigned int")[0]
    return "has not started" if is_unstarted else "is ready"


def running_root(loop: Value) -> Value:
    here = loop["thread"]["caw_here"]
    return pointer(int(here["poll"]), "struct caw__poll")["task"] if here["poll"] else here["root"]


def open_loops() -> Iterator[Value]:
    symbol = gdb.lookup_global_symbol("caw__loops")
    if not symbol:
        raise gdb.GdbError("The program has no cawait loop, or the runtime's debug information "
                           "has been stripped.")
    gdb.selected_frame()  # fails clearly if there is neither a process nor a core file
    loop = symbol.value()
    if not loop:
        raise gdb.GdbError("No loop is running.")
    while loop:
        yield loop["loop"].address
        loop = loop["next"]


def loops() -> Iterator[Loop]:
    return map(Loop, open_loops())


def split_full(argument: str) -> tuple[bool, str]:
    first, _, rest = argument.partition(" ")
    return (True, rest.strip()) if first == "full" else (False, argument)


def selected_body() -> Running:
    if not is_body(gdb.selected_frame()):
        raise gdb.GdbError("The selected frame is not a coroutine's.")
    return Running(gdb.selected_frame())


def locals_command(argument: str) -> None:
    """Show the variables of the selected coroutine by their own names, wherever they live.
Usage: caw locals"""
    print_locals(selected_body(), "")


def print_command(argument: str) -> None:
    """Print an expression, in which the selected coroutine's variables have their own names.
Usage: caw print EXPRESSION"""
    known = selected_body().locals()

    def replace(match: "re.Match[str]") -> str:
        if match[0] not in known:
            return match[0]
        if known[match[0]] is None:
            raise gdb.GdbError(f"'{match[0]}' is not kept across this suspension.")
        gdb.set_convenience_variable("caw_" + match[0], known[match[0]])
        value: Value = known[match[0]]
        if value.address is None:
            return "$caw_" + match[0]
        gdb.set_convenience_variable("caw_" + match[0], value.address)
        return f"(*$caw_{match[0]})"

    # Literals and members are matched whole, so that no name is found inside them.
    gdb.execute("print " + re.sub(r'''"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|(->|\.|^/)\s*\w+|[\w$]+''',
                                  replace, argument))


def tasks_command(argument: str) -> None:
    """Show every loop's tree of tasks, with what each waits for and its async backtrace.
Usage: caw tasks [full]
With `full`, the variables of each coroutine are shown too."""
    is_full, rest = split_full(argument)
    if rest:
        raise gdb.GdbError("Usage: caw tasks [full]")
    for loop in loops():
        print(f"loop {int(loop.loop):#x}")
        for depth, is_group, item in loop.walk():
            if is_group:
                print(f"{'  ' * depth}group {int(item):#x}")
            else:
                loop.print_task(item, "  " * depth, is_full)


def backtrace_command(argument: str) -> None:
    """Show an async backtrace, innermost first.
Usage: caw backtrace [full] [TASK]
TASK is an address from `caw tasks`, or an expression that gives a caw_task *. Without it, this
shows what the selected thread is running. With `full`, variables are shown too."""
    is_full, expression = split_full(argument)
    if not expression:
        if not print_chain(running_chain(), "", is_full):
            print("This thread is running no coroutine. Try `caw tasks`.")
        return
    address = int(gdb.parse_and_eval(expression))
    for loop in loops():
        for _, is_group, item in loop.walk():
            if not is_group and int(item) == address:
                loop.print_task(item, "", is_full)
                return
    raise gdb.GdbError(f"There is no task at {address:#x}.")


def is_machinery(frame: Frame) -> bool:
    """Whether it is generated around a body, or is the runtime's."""
    function = frame.function()
    if not function or is_body(frame) and not function.name.startswith("caw_"):
        return False
    return bool(WRAPPER.match(function.name) or function.name.startswith("caw_") or any(
        symbol.is_function and symbol.name.startswith("caw__")
        for symbol in function.symtab.global_block()))


def step_on_command(argument: str) -> None:
    """Step until the program is in your own code again. `step` and `next` do this by themselves.
Usage: caw step-on"""
    stops: list[Any] = []
    gdb.events.stop.connect(stops.append)
    try:
        while (len(stops) < MOST_STEPS and gdb.selected_thread()
               and is_machinery(gdb.newest_frame())
               and not (stops and isinstance(stops[-1], (gdb.BreakpointEvent, gdb.SignalEvent)))):
            gdb.execute("with suppress-cli-notifications on -- step", to_string=True)
    finally:
        gdb.events.stop.disconnect(stops.append)
    if stops and gdb.selected_thread():
        gdb.execute("frame")


class Command(gdb.Command):  # type: ignore[misc]
    def __init__(self, name: str, run: Any) -> None:
        self.__doc__, self.run = run.__doc__, run
        super().__init__("caw " + name, gdb.COMMAND_STACK, gdb.COMPLETE_EXPRESSION)

    def invoke(self, argument: str, from_tty: bool) -> None:
        try:
            self.run(argument.strip())
        except gdb.error as error:
            raise gdb.GdbError(str(error)) from None


class Prefix(gdb.Command):  # type: ignore[misc]
    """Look at cawait's coroutines and tasks."""

    def __init__(self) -> None:
        super().__init__("caw", gdb.COMMAND_STACK, prefix=True)


class Named(NamedTuple):
    """A variable, as frame filters pass one."""
    name: str
    held: Optional[Value]

    def symbol(self) -> str:
        return self.name

    def value(self) -> Value:
        return "<not kept>" if self.held is None else self.held


class Body(FrameDecorator):  # type: ignore[misc]
    def function(self) -> str:
        return str(Running(self.inferior_frame()).name)

    def frame_args(self) -> list[Named]:
        return []

    def frame_locals(self) -> list[Named]:
        return [Named(*entry) for entry in Running(self.inferior_frame()).locals().items()]


class Filter:
    """Makes `backtrace` name coroutines as the source does, and leave out the wrappers that called
    them. `backtrace -no-filters` shows everything."""
    name, priority, enabled = "cawait", 100, True

    def filter(self, frames: Iterator[Any]) -> Iterator[Any]:
        for decorated in frames:
            frame = decorated.inferior_frame()
            name = frame.name() or ""
            if is_body(frame):
                yield Body(decorated)
            elif not (frame.newer() and WRAPPER.match(name) and not name.startswith("caw__")):
                yield decorated


Prefix()
Command("locals", locals_command)
Command("print", print_command)
Command("tasks", tasks_command)
Command("backtrace", backtrace_command)
Command("step-on", step_on_command)
gdb.frame_filters[Filter.name] = Filter()
for stepping in ("step", "next"):
    gdb.execute(f"define hookpost-{stepping}\ncaw step-on\nend")
