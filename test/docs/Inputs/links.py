"""links.py ROOT: prints each link of the docs that leads nowhere."""
import re
import sys
from pathlib import Path
from typing import Iterator

ROOT = Path(sys.argv[1]).resolve()
PAGES = [ROOT / "README.md", ROOT / "test/bench/README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def prose(page: Path) -> str:
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page: Path) -> set[str]:
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)}


def faults() -> Iterator[str]:
    for page in PAGES:
        text = re.sub(r"`[^`\n]*`", "", prose(page))
        for link in re.findall(r"\]\((?!https?:)([^) ]+)\)", text):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield f"{page.relative_to(ROOT)}: {link} leads nowhere"
    index = prose(ROOT / "docs/README.md")
    for page in ROOT.glob("docs/*.md"):
        if page.name != "README.md" and f"({page.name})" not in index:
            yield f"docs/README.md: no link to {page.name}"
    for path in re.findall(r"`(\w[\w/]*/[\w.]*)`", prose(ROOT / "docs/architecture.md")):
        places = ROOT, ROOT / "tool", ROOT / "runtime", ROOT / "runtime/include/cawait"
        if not path.startswith("build/") and not any((place / path).exists() for place in places):
            yield f"docs/architecture.md: there is no {path}"


sys.exit("\n".join(faults()) or 0)
