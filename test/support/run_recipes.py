"""run_recipes.py PAGE WORK [SECTION...] [!SECTION...]: follows the recipes of a page.

Each section gets a directory with the files that it and the page's introduction show. Its `sh`
blocks run there, and a `text` block directly after one is the end of what that prints.
"""
import shutil
import subprocess
import sys
from pathlib import Path

from markdown import Block, read_blocks


def follow(blocks: list[Block], directory: Path) -> None:
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    for block in blocks:
        if block.file_name:
            (directory / block.file_name).write_text(block.text)
        elif block.language == "sh":
            run = subprocess.run(["bash", "-euxo", "pipefail", "-c", block.text], cwd=directory,
                                 stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)
            print(run.stdout, flush=True)
            if run.returncode:
                sys.exit(f"the recipe at line {block.line} failed")
            if not run.stdout.endswith(block.output or ""):
                sys.exit(f"the recipe at line {block.line} did not print:\n{block.output}")


def main() -> None:
    blocks, work = read_blocks(Path(sys.argv[1])), Path(sys.argv[2])
    shared = [block for block in blocks if not block.section and block.file_name]
    sections = list(dict.fromkeys(block.section for block in blocks if block.language == "sh"))
    skipped = [name[1:] for name in sys.argv[3:] if name.startswith("!")]
    chosen = [name for name in sys.argv[3:] if not name.startswith("!")]
    for name in chosen + skipped:
        if name not in sections:
            sys.exit(f"no recipe is called '{name}'")
    for name in chosen or [name for name in sections if name not in skipped]:
        own = [block for block in blocks if block.section == name]
        follow(shared + own, work / "-".join(name.lower().replace(",", "").split()))


if __name__ == "__main__":
    main()
