"""Reads the fenced blocks of a Markdown page, for the tests that run the docs."""
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

FENCE = re.compile(r"^( *)```(\S*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"`([^`\s]+)`:\s*\Z")


@dataclass
class Block:
    language: str
    text: str
    line: int
    section: str  # the `##` heading above it, or ""
    file_name: Optional[str]  # from prose that ends in "`NAME`:"
    output: Optional[str] = None  # the `text` block directly after it


def read_blocks(page: Path) -> list[Block]:
    source = page.read_text()
    blocks: list[Block] = []
    section, end = "", 0
    for fence in FENCE.finditer(source):
        prose, end = source[end:fence.start()], fence.end()
        section = [section, *re.findall(r"^## (.*)", prose, re.MULTILINE)][-1]
        indent, language, text = fence.groups()
        text = re.sub(f"^{indent}", "", text, flags=re.MULTILINE)
        if blocks and language == "text" and not prose.strip():
            blocks[-1].output = text
            continue
        name = FILE_NAME.search(prose)
        line = source.count("\n", 0, fence.start()) + 1
        blocks.append(Block(language, text, line, section, name[1] if name else None))
    return blocks
