"""views.py CAWAIT: reads each view of the samples back with a real parser."""
import json
import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from typing import Any, Optional
from xml.etree import ElementTree

import samples


def inspect(path: str, view: str) -> str:
    return subprocess.check_output([sys.argv[1], "inspect", path, "--format", view]).decode()


class Page(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.tags: list[str] = []
        self.is_in_data = False
        self.data: Any = None
        self.feed(text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, Optional[str]]]) -> None:
        self.tags.append(tag)
        self.is_in_data = ("id", "data") in attrs
        assert all(value == "data:," for name, value in attrs if name in ("src", "href"))

    def handle_data(self, data: str) -> None:
        if self.is_in_data:
            self.data, self.is_in_data = json.loads(data), False


def check_awkward_text() -> None:
    path = samples.awkward()
    report = json.loads(inspect(path, "json"))
    states = report["coroutines"][0]["states"]
    assert report["file"] == path and states[1]["text"] == samples.AWKWARD_CALL
    assert [state["line"] for state in states] == [6, 7, 8, 8, 900]
    assert samples.AWKWARD_CALL in inspect(path, "text")

    drawing = subprocess.check_output(["dot", "-Tsvg"], input=inspect(path, "dot").encode())
    labels = [element.text for element in ElementTree.fromstring(drawing).findall(".//{*}text")]
    assert path in labels and samples.AWKWARD_CALL in labels, labels

    page = Page(inspect(path, "html"))
    assert page.tags.count("script") == 2 and "img" not in page.tags
    coroutine = page.data["coroutines"][0]
    assert [7, f"    {samples.AWKWARD_CALL}; /* \ufffd[31m */"] in coroutine["source"]
    assert [state["row"] for state in coroutine["states"]] == [6, 7, 8, 8, 11]
    resumes = [row for row, text, *_ in coroutine["code"] if text.lstrip().startswith("caw_resume")]
    assert resumes == [7, 8, 8, 11], resumes


def check_spans() -> None:
    """Each state has one line where it goes on, and each field the lines that name it."""
    here = Path(__file__).parent
    for path in here / "shapes.c", here / "macros.c", *here.glob("../../../docs/examples/[ch]*.c"):
        for coroutine in Page(inspect(str(path), "html")).data["coroutines"]:
            code = [(row, text, (span or [{}])[0]) for row, text, *span in coroutine["code"]]
            for state in coroutine["states"]:
                (row, text), = [(row, text) for row, text, span in code
                                if span.get("resumes") and span["state"] == state["id"]]
                label = f"caw_resume{state['id']}:" if state["id"] else "_co_body("
                assert label in text and row == state["row"], (path, state, row, text)
            for index, field in enumerate(coroutine["fields"], len(coroutine["header"])):
                uses = {text for _, text, span in code if index in span.get("fields", [])}
                named = {text for _, text, _ in code if re.search(rf"co->{field['name']}\b", text)}
                assert named <= uses and all(field["name"] in text for text in uses), (path, field)
            heads = [text for _, text, span in code if 0 in span.get("fields", [])]
            assert len(heads) == 1 and heads[0].startswith("CAW__WITH_HEADER"), heads


def check_awkward_program() -> None:
    paths = samples.awkward_program()
    graph = subprocess.check_output([sys.argv[1], "inspect", *paths, "--format=dot"])
    drawing = ElementTree.fromstring(subprocess.check_output(["dot", "-Tsvg"], input=graph))
    labels = [element.text for element in drawing.findall(".//{*}text")]
    assert all(f"{path}:twin" in labels for path in paths), labels
    assert len(drawing.findall(".//{*}g[@class='node']")) == 5


def check_many_states() -> None:
    report = Page(inspect(samples.many_states(), "html")).data
    states = {coroutine["name"]: coroutine["states"] for coroutine in report["coroutines"]}
    assert states["optional"][100]["next"] == list(range(101, 501))
    assert states["leaving"][100]["next"] == [101] and states["leaving"][100]["may_finish"]
    assert not states["straight"][100]["may_finish"]
    assert states["looping"][100]["next"] == [1, 101]
    kept = {name for name in states["hoarding"][100]["live"] if name.startswith("v")}
    assert kept == {f"v{i}" for i in range(1, 100)}
    for coroutine in report["coroutines"]:
        assert len(coroutine["diagram"]["edges"]) < 4 * len(coroutine["states"]), coroutine["name"]


check_awkward_text()
check_awkward_program()
check_spans()
check_many_states()
