"""browser_program.py CAWAIT BROWSER: the view of a whole program's calls."""
import shutil
import subprocess
import sys
from pathlib import Path

from selenium.webdriver.common.keys import Keys

import samples
from browser import Browser, run

FILES = ["app.c", "lib/serve.c", "-DROOM=100"]


def cards(browser: Browser, side: str) -> dict[str, str]:
    """The text of each neighbour, by its id if it leads anywhere, and else by its name."""
    return dict(browser.values(f"#{side} .card", """[it.querySelector("[data-id]")?.dataset.id
        ?? `(${it.querySelector("b").textContent})`, it.textContent]"""))


def selected(browser: Browser) -> str:
    return str(browser.find(".entry.selected").get_attribute("title"))


def check_neighbours(browser: Browser) -> None:
    browser.open(*FILES)
    callees = cards(browser, "callees")
    assert selected(browser) == "main" and not cards(browser, "callers")
    assert list(callees) == ["app.c:step", "serve", "(step)", "lib/serve.c:report"]
    assert "embedded" in callees["app.c:step"] and "through a pointer" in callees["(step)"]
    assert "allocated because it is defined in another file" in callees["serve"]
    assert not browser.find("#why-pane").is_displayed()

    browser.click("#callees [data-id=serve]")
    callers = cards(browser, "callers")
    assert list(callers) == ["main", "(serve_now)"] and "plain function" in callers["(serve_now)"]
    browser.press(Keys.TAB, Keys.ENTER)
    assert selected(browser) == "lib/serve.c:step"
    browser.click("#callees [data-id=nap]")
    assert list(cards(browser, "callers")) == ["app.c:step", "lib/serve.c:step"]
    assert "Compiled in app.c, lib/serve.c" in browser.find("#centre").text

    browser.click("#callers .card:last-child .chip")
    assert selected(browser) == "lib/serve.c:step"
    assert "await nap()" in browser.find("#source .selected").text
    browser.driver.back()
    assert selected(browser) == "nap" and browser.find("#callers").is_displayed()
    browser.press("c")
    assert browser.find("#source").is_displayed() and not browser.find("#callers").is_displayed()


def check_namesakes(browser: Browser) -> None:
    browser.open(*FILES)
    assert browser.values(".entry[title$=':step'] small", "it.textContent") == ["app.c", "serve.c"]
    browser.driver.get(browser.address + "#serve/state/1")
    browser.click("#details .chip.callee")
    browser.driver.refresh()
    assert selected(browser) == "lib/serve.c:step"
    browser.driver.get(browser.address + "#step")
    assert browser.values("#notice .chip", "it.textContent") == ["app.c:step", "lib/serve.c:step"]


def check_one_function(browser: Browser) -> None:
    browser.open(*FILES, "--function=serve")
    assert list(cards(browser, "callers")) == ["(main)", "(serve_now)"]
    assert list(cards(browser, "callees")) == ["(lib/serve.c:step)"]


def check_adoption(browser: Browser) -> None:
    files = ["counter.c", "lib/lines.c"]
    subprocess.run([sys.argv[1], "adopt", "-o", "list", *files], check=True)
    browser.open("--adopt", "list", *files)
    browser.click("#callees [data-id=count_lines]")
    assert browser.values("#why li", "[it.firstChild.textContent, it.lastChild.textContent]") == [
        ["count_lines", "calls"], ["skip_line", "calls through"], ["input.next_byte", "receives"],
        ["slow_byte", "is declared async"]]
    browser.click("#why [data-id=slow_byte]")
    assert selected(browser) == "slow_byte" and not browser.find("#why-pane").is_displayed()


def check_awkward_paths(browser: Browser) -> None:
    paths = samples.awkward_program()
    browser.open(*paths)
    for number, path in enumerate(paths):
        browser.click(f".entry[title=outer{number}]")
        browser.click("#callees .name")
        browser.driver.refresh()
        assert selected(browser) == f"{path}:twin" and f"{path}:4" in browser.find("#centre").text
        assert not browser.values("img", "1")


shutil.copytree(Path(__file__).with_name("program"), ".", dirs_exist_ok=True)
run(check_neighbours, check_namesakes, check_one_function, check_adoption, check_awkward_paths)
