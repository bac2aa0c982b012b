"""browser_navigation.py CAWAIT BROWSER: history, links, the list, the theme and a small screen."""
import json
import subprocess
import sys
import time
from pathlib import Path

from selenium.webdriver.common.keys import Keys

import samples
from browser import Browser, run

SHAPES = str(Path(__file__).with_name("shapes.c"))


def shown(browser: Browser) -> tuple[str, list[str]]:
    """The coroutine, and what is selected in its panes."""
    return browser.find("#name").text, browser.values("#machine .selected", "it.id")


def check_history(browser: Browser) -> None:
    browser.open(SHAPES)
    steps = [shown(browser)]
    for selector in (".entry[title=shapes]", "#state-2", "[data-field=buffer]",
                     '#source [data-row="31"]', ".entry[title=twins]"):
        browser.click(selector)
        browser.click(selector)  # which is no second step
        steps.append(shown(browser))
    assert len(set(map(str, steps))) == len(steps), steps
    for step in reversed(steps[:-1]):
        browser.driver.back()
        assert shown(browser) == step
    for step in steps[1:]:
        browser.driver.forward()
        assert shown(browser) == step


def check_held_key(browser: Browser) -> None:
    browser.open(SHAPES)
    browser.click(".entry[title=small]")
    browser.press(Keys.DOWN, Keys.DOWN, Keys.UP, Keys.UP, Keys.UP)
    browser.click("#source-0")
    # A driver cannot hold a key. These are more changes than a browser allows an address.
    browser.driver.execute_script("""
        for (let i = 0; i < 1102; i++)
            arguments[0].dispatchEvent(new KeyboardEvent(
                "keydown", {key: i % 2 && i < 1100 ? "ArrowUp" : "ArrowDown", repeat: true}));
        """, browser.find("#source"))
    time.sleep(1)
    assert browser.driver.current_url.endswith("#count/source/2")
    browser.find("#diagram").send_keys(Keys.HOME, Keys.DOWN)
    assert shown(browser) == ("count", ["state-1"])
    for step in ("count", ["source-2"]), ("count", ["source-0"]), ("count", []), ("small", []):
        browser.driver.back()
        assert shown(browser) == step


def check_stale_links(browser: Browser) -> None:
    browser.open(SHAPES)
    for link, name in ("#gone/state/1", "gone"), ("#%3Cimg%3E", "<img>"), ("#50%", "50%"):
        browser.driver.get(browser.address + link)
        browser.driver.refresh()
        assert f"no coroutine called “{name}”" in browser.find("#notice").text
        assert not browser.find("#machine").is_displayed() and not browser.values("img", "1")
    browser.click(".entry[title=small]")
    assert shown(browser) == ("small", []) and not browser.find("#notice").is_displayed()
    browser.driver.back()
    assert browser.find("#notice").is_displayed() and not browser.values(".entry.selected", "1")
    for part in "state/99", "constructor/0":
        browser.driver.get(f"{browser.address}#shapes/{part}")
        assert shown(browser) == ("shapes", [])
        assert "no longer there" in browser.find("#notice").text


def listed(browser: Browser) -> list[str]:
    return list(browser.values(".entry:not([hidden])", "it.title"))


def check_list(browser: Browser) -> None:
    idle, closed = samples.LONG_NAMES
    browser.resize(1366, 768)
    browser.open(samples.wide())
    assert browser.values(".entry b", "it.scrollWidth <= it.clientWidth") == [True] * 3
    for order, names in (("name", [closed, idle, "dispatch"]),
                         ("source", [idle, closed, "dispatch"]),
                         ("size", ["dispatch", closed, idle])):
        browser.click(f"#order [value={order}]")
        assert listed(browser) == names, listed(browser)
    browser.driver.refresh()
    browser.find("#coroutines").send_keys(Keys.HOME, Keys.DOWN)
    assert browser.find("#name").text == closed
    browser.click("#order [value=source]")

    browser.find("#filter").send_keys("pool IDLE")
    assert listed(browser) == [idle] and browser.find("#matches").text == "1 of 3 match."
    browser.find("#filter").send_keys("x", Keys.ENTER)
    assert browser.find("#matches").text == "No coroutine matches “pool IDLEx”."
    assert not listed(browser) and browser.find("#name").text == closed


def check_theme(browser: Browser) -> None:
    def background() -> str:
        return str(browser.values("body", "getComputedStyle(it).backgroundColor"))

    for _ in range(2):
        before = background()
        browser.click("#theme")
        chosen = background()
        browser.driver.refresh()
        assert background() == chosen != before


def transitions(browser: Browser, count: int) -> list[list[int]]:
    """The states that the drawn edges lead to from each state, through any junctions."""
    edges = browser.values("#diagram [data-ends]", "it.dataset.ends.split(' ').map(Number)")
    found = []
    for state in range(count):
        reached = [to for start, to in edges if start == state]
        for node in reached:
            reached += {to for start, to in edges if start == node >= count} - {*reached}
        found.append(sorted(node for node in reached if node < count))
    return found


def check_fit(browser: Browser) -> None:
    assert browser.values("#diagram", "it.scrollWidth <= it.clientWidth") == [True]
    assert browser.values("#diagram svg", """(box => box.x >= it.viewBox.baseVal.x &&
        box.x + box.width <= it.viewBox.baseVal.x + it.viewBox.baseVal.width)(it.getBBox())""")[0]
    sizes = browser.values("#diagram .state text:not(.id, .where)",
                           "parseFloat(getComputedStyle(it).fontSize) * it.getScreenCTM().a")
    assert min(sizes) > 10.5, min(sizes)


def check_wide_diagram(browser: Browser) -> None:
    browser.resize(1366, 768)
    browser.open(samples.wide())
    browser.click(".entry[title=dispatch]")
    check_fit(browser)
    report = subprocess.check_output([sys.argv[1], "inspect", "wide.c", "--format=json"])
    states = json.loads(report)["coroutines"][2]["states"]
    assert transitions(browser, len(states)) == [state["next"] for state in states]
    browser.find("#diagram").send_keys(Keys.END)
    assert browser.is_in_sight("#state-9.lit") and browser.values(".edge.lit", "1")

    browser.open(samples.many_states(), "--function", "switching")
    check_fit(browser)


run(check_history, check_held_key, check_stale_links, check_list, check_theme, check_wide_diagram)
