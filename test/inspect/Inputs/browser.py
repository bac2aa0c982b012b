"""browser.py CAWAIT: uses pages in headless Chromium by mouse and by keyboard."""
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.keys import Keys

import samples

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--window-size=1440,1000"]


class Browser:
    def __init__(self) -> None:
        options: Any = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        service = Service(shutil.which("chromedriver") or sys.exit("no chromedriver on PATH"))
        self.driver: Any = webdriver.Chrome(service=service, options=options)
        self.address = ""

    def open(self, source: str) -> None:
        page = Path(f"page{len(list(Path().glob('*.html')))}.html").resolve()
        subprocess.run([sys.argv[1], "inspect", source, "--format=html", "-o", page], check=True)
        self.address = page.as_uri()
        self.driver.get_log("performance")
        self.driver.get(self.address)

    def find(self, selector: str) -> Any:
        return self.driver.find_element("css selector", selector)

    def values(self, selector: str, expression: str) -> Any:
        script = f"return [...document.querySelectorAll(arguments[0])].map(it => {expression})"
        return self.driver.execute_script(script, selector)

    def press(self, *keys: str) -> None:
        chain: Any = webdriver.ActionChains
        chain(self.driver).send_keys(*keys).perform()

    def lit_rows(self, pane: str) -> set[int]:
        return set(self.values(f"#{pane} .lit", "Number(it.dataset.row)"))

    def lit_fields(self) -> set[str]:
        return set(self.values("#map .block.lit", "it.dataset.field"))

    def lit_states(self) -> set[str]:
        return set(self.values("#diagram .node.lit", "it.id"))

    def is_in_sight(self, selector: str) -> bool:
        """Whether a click on one of these elements would reach it."""
        return any(self.values(selector, """(box => it.contains(document.elementFromPoint(
            box.left + box.width / 2, box.top + box.height / 2)))(it.getBoundingClientRect())"""))

    def busy_seconds(self) -> float:
        """CPU time of the page's thread, which other work on the machine does not add to."""
        metrics = self.driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
        return next(float(metric["value"]) for metric in metrics if metric["name"] == "ThreadTime")

    def check_quiet(self) -> None:
        assert (messages := self.driver.get_log("browser")) == [], messages
        events = [json.loads(entry["message"])["message"]
                  for entry in self.driver.get_log("performance")]
        asked = {event["params"]["request"]["url"] for event in events
                 if event["method"] == "Network.requestWillBeSent"
                 and event["params"]["documentURL"].startswith(self.address)}
        assert asked - {"data:,"} == {self.address}, asked


def check_mouse(browser: Browser) -> None:
    source = str(Path(__file__).with_name("shapes.c"))
    report = json.loads(subprocess.check_output([sys.argv[1], "inspect", source, "--format=json"]))
    browser.open(source)
    for index, coroutine in enumerate(report["coroutines"]):
        browser.find(f"#coroutine-{index}").click()
        for state in coroutine["states"]:
            browser.find(f"#state-{state['id']}").click()
            assert browser.lit_rows("source") == {state["line"]}
            assert browser.lit_fields() == set(state["live"])
            code = "\n".join(browser.values("#code .lit", "it.textContent"))
            assert f"case {state['id']}:" in code
            assert not state["id"] or f"caw_resume{state['id']}:" in code

    browser.find(".entry[title=shapes]").click()
    browser.find("[data-field=buffer]").click()
    assert browser.lit_rows("source") == {23, 24, 25} and browser.lit_states() == {"state-2"}
    assert "char buffer[300];" in "".join(browser.values("#code .lit", "it.textContent"))
    assert "address taken, line 24" in browser.find("#details").text
    browser.find('#source [data-row="31"]').click()
    assert browser.lit_states() == {"state-3"} and browser.lit_rows("code") == {0, 31}
    assert "pair" in browser.lit_fields() and "buffer" not in browser.lit_fields()
    browser.find('#code [data-row="35"]').click()
    assert browser.lit_states() == {"state-4"} and browser.lit_rows("source") == {35}
    browser.driver.refresh()
    assert browser.find("#name").text == "shapes" and browser.lit_rows("source") == {35}


def check_keyboard(browser: Browser) -> None:
    browser.press(Keys.ESCAPE, "/", "twi", Keys.ENTER)
    assert browser.find("#name").text == "twins" and not browser.lit_states()
    browser.press(Keys.TAB)
    before = browser.values("body", "getComputedStyle(it).backgroundColor")
    browser.press(Keys.ENTER)
    assert browser.values("body", "getComputedStyle(it).backgroundColor") != before
    browser.press(Keys.TAB, Keys.DOWN, Keys.DOWN)
    assert browser.lit_rows("source") == {50} and browser.lit_fields() == {"i"}
    browser.press(Keys.TAB, Keys.DOWN, Keys.DOWN)
    assert browser.lit_states() == {"state-2"} and browser.lit_fields() == {"i_2"}
    browser.press(Keys.ESCAPE)
    assert not browser.lit_states()


def check_awkward_text(browser: Browser) -> None:
    browser.open(samples.awkward())
    browser.find("#state-1").click()
    assert browser.find("#file").text == samples.AWKWARD_NAME
    for shown in "#source .lit", "#details code":
        assert samples.AWKWARD_CALL in browser.values(shown, "it.textContent")[0]
    assert not browser.values("img", "1")


def check_many_coroutines(browser: Browser) -> None:
    browser.open(samples.many_coroutines())
    assert len(browser.values(".entry", "1")) == 200
    browser.find("#coroutines").send_keys(Keys.END)
    assert browser.find("#name").text == "step199" and browser.is_in_sight(".entry.selected")
    browser.find("#state-1").click()
    browser.find("#details .chip.callee").click()
    assert browser.find("#name").text == "step198"


def check_many_states(browser: Browser) -> None:
    browser.open(samples.many_states())
    browser.driver.execute_cdp_cmd("Performance.enable", {})
    for name in samples.STATES:
        started = browser.busy_seconds()
        browser.find(f".entry[title={name}]").click()
        browser.find("#diagram").send_keys(Keys.END)
        opened = browser.busy_seconds()
        browser.press(*[Keys.UP] * 10)
        assert browser.lit_states() == {"state-490"}
        each = (browser.busy_seconds() - opened) / 10
        print(f"{name}: opened in {opened - started:.2f} s, then {each * 1000:.0f} ms a key")
        assert "pause(490)" in browser.find("#source .lit").text
        for pane in "#diagram .node", "#source .line", "#code .line", "#map .row":
            assert browser.is_in_sight(pane + ".lit"), (name, pane)


def main() -> None:
    browser = Browser()
    try:
        check_mouse(browser)
        check_keyboard(browser)
        browser.check_quiet()
        for check in check_awkward_text, check_many_coroutines, check_many_states:
            check(browser)
            browser.check_quiet()
    finally:
        browser.driver.quit()


if __name__ == "__main__":
    main()
