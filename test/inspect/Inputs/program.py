"""program.py CAWAIT: checks the JSON of the files in program/, as read from a database."""
import json
import subprocess
import sys
from pathlib import Path
from typing import Any


def inspect(*arguments: str) -> Any:
    command = [sys.argv[1], "inspect", "-p", "build", "--format=json", *arguments]
    return json.loads(subprocess.check_output(command))


def write_database(*rooms: int) -> None:
    entries = [{"directory": "..", "file": "app.c", "command": "cc -c app.c"}]
    entries += [{"directory": "../lib", "file": "serve.c",
                 "command": f"cc -DROOM={room} -c serve.c"} for room in rooms]
    Path("build").mkdir(exist_ok=True)
    Path("build/compile_commands.json").write_text(json.dumps(entries))


write_database(1000, 1000, 2000)
report = inspect()
by_id = {coroutine["id"]: coroutine for coroutine in report["coroutines"]}
assert report["files"] == ["app.c", "lib/serve.c"] and len(by_id) == len(report["coroutines"]) == 12
assert by_id["nap"]["file"] == "common.h" and by_id["nap"]["compiled_in"] == report["files"]
serves = ["lib/serve.c:serve", "lib/serve.c:serve#2"]
assert [by_id[name]["frame_size"] // 1000 for name in serves] == [1, 2]
assert [call["targets"] for call in by_id["main"]["calls"]] == [
    ["app.c:step"], serves, [], ["lib/serve.c:report"]]
assert [(call["caller"], call["file"], call["plain"]) for call in by_id[serves[0]]["callers"]] == [
    ("main", "app.c", False), ("lib/serve.c:serve_now", "lib/serve.c", True)]

write_database(1000)
assert [each["id"] for each in inspect("--function=app.c:step")["coroutines"]] == ["app.c:step"]
assert [each["id"] for each in inspect("--function=step", "lib/serve.c")["coroutines"]] == ["step"]
