"""C text as a tree, which knows just enough about itself to be made smaller."""
from collections.abc import Callable, Iterator
from dataclasses import dataclass

STATEMENT = "statement"


@dataclass(eq=False)
class Node:
    parts: list["str | Node"]
    role: str = ""  # a node may stand in for an ancestor of the same role: STATEMENT, or a type
    simplest: str | None = None  # text that may stand in for it

    def __str__(self) -> str:
        return "".join(map(str, self.parts))

    def children(self) -> list["Node"]:
        return [part for part in self.parts if isinstance(part, Node)]

    def stand_ins(self, role: str) -> Iterator["Node"]:
        for child in self.children():
            yield from [child] if child.role == role else child.stand_ins(role)


def fill(template: str, *holes: str | Node) -> Node:
    """The template, with each $ replaced by the next hole."""
    first, *rest = template.split("$")
    return Node([first, *(part for pair in zip(holes, rest, strict=True) for part in pair)])


def join(separator: str, nodes: list[Node]) -> Node:
    return fill(separator.join("$" * len(nodes)), *nodes)


def shrink(node: Node, still_fails: Callable[[], bool]) -> None:
    """Simplifies the tree in place, from the top, keeping each change that keeps the failure."""
    candidates: list[str | Node] = [] if node.simplest is None else [node.simplest]
    if node.role:
        candidates += node.stand_ins(node.role)
    original = node.parts
    for candidate in candidates:
        if len(str(candidate)) < len(str(node)):
            node.parts = [candidate]
            if still_fails():
                break
            node.parts = original
    for child in node.children():
        shrink(child, still_fails)


def indent(text: str) -> str:
    lines, depth = [], 0
    for line in text.splitlines():
        if line := line.strip():
            lines.append("    " * (depth - line.startswith("}")) + line)
            depth += line.count("{") - line.count("}")
    return "\n".join(lines)
