"""browser.py CAWAIT BROWSER: uses pages in headless Chromium or Firefox, by mouse and keyboard."""
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, Callable

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.firefox.service import Service as FirefoxService

import samples

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update"]
FIREFOX_LOG = Path("geckodriver.log")


def find_program(*names: str) -> str:
    paths = [path for name in names if (path := shutil.which(name))]
    return paths[0] if paths else sys.exit(f"no {names[0]} on PATH")


def start_chromium() -> Any:
    options: Any = webdriver.ChromeOptions()
    options.binary_location = find_program("chromium")
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(service=Service(find_program("chromedriver")), options=options)


def start_firefox() -> Any:
    options: Any = webdriver.FirefoxOptions()
    options.binary_location = find_program("firefox-esr", "firefox")
    options.add_argument("--headless")
    # The driver's log then has the page's uncaught errors.
    options.set_preference("devtools.console.stdout.content", True)
    service = FirefoxService(find_program("geckodriver"), log_path=str(FIREFOX_LOG))
    return webdriver.Firefox(service=service, options=options)


class Browser:
    def __init__(self, name: str = "chromium") -> None:
        self.is_chromium = name == "chromium"
        self.driver: Any = {"chromium": start_chromium, "firefox": start_firefox}[name]()
        self.address = ""
        self.resize(1440, 900)

    def resize(self, width: int, height: int) -> None:
        """Gives the page itself that size."""
        self.driver.set_window_size(width, height)
        inner = self.driver.execute_script("return [innerWidth, innerHeight]")
        self.driver.set_window_size(2 * width - inner[0], 2 * height - inner[1])

    def open(self, *arguments: str) -> None:
        page = Path(f"page{len(list(Path().glob('*.html')))}.html").resolve()
        subprocess.run([sys.argv[1], "inspect", *arguments, "--format=html", "-o", page],
                       check=True)
        self.address = page.as_uri()
        if self.is_chromium:
            self.driver.get_log("performance")
        self.driver.get(self.address)

    def find(self, selector: str) -> Any:
        return self.driver.find_element("css selector", selector)

    def click(self, selector: str) -> None:
        """With the pointer, since Firefox's driver does not click on a group in an SVG."""
        element = self.find(selector)
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        chain: Any = webdriver.ActionChains
        chain(self.driver, duration=0).click(element).perform()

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
        """CPU time of the page's thread, which other work on the machine does not add to. Firefox
        does not tell that, so there it is the time on the clock."""
        if not self.is_chromium:
            return time.monotonic()
        self.driver.execute_cdp_cmd("Performance.enable", {})
        metrics = self.driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
        return next(float(metric["value"]) for metric in metrics if metric["name"] == "ThreadTime")

    def check_quiet(self) -> None:
        if not self.is_chromium:
            errors = [line for line in FIREFOX_LOG.read_text(errors="replace").splitlines()
                      if "JavaScript error: file:" in line]
            assert not errors, errors
            return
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
        browser.click(f"#coroutine-{index}")
        for state in coroutine["states"]:
            browser.click(f"#state-{state['id']}")
            assert browser.lit_rows("source") == {state["line"]}
            assert browser.lit_fields() == set(state["live"])
            code = "\n".join(browser.values("#code .lit", "it.textContent"))
            assert f"caw_resume{state['id']}:" in code if state["id"] else code

    browser.click(".entry[title=shapes]")
    browser.click("[data-field=buffer]")
    assert browser.lit_rows("source") == {23, 24, 25} and browser.lit_states() == {"state-2"}
    assert "char buffer[300];" in "".join(browser.values("#code .lit", "it.textContent"))
    assert "address taken, line 24" in browser.find("#details").text
    browser.click('#source [data-row="31"]')
    assert browser.lit_states() == {"state-3"} and browser.lit_rows("code") - {0} == {31}
    assert "pair" in browser.lit_fields() and "buffer" not in browser.lit_fields()
    browser.click('#code [data-row="35"]:has(.word)')  # the label that resumes
    assert browser.lit_states() == {"state-4"} and browser.lit_rows("source") == {35}
    browser.driver.refresh()
    assert browser.find("#name").text == "shapes" and browser.lit_rows("source") == {35}


def check_keyboard(browser: Browser) -> None:
    browser.press(Keys.ESCAPE, "/", "twi", Keys.ENTER)
    assert browser.find("#name").text == "twins" and not browser.lit_states()
    browser.press(Keys.TAB, Keys.TAB, Keys.TAB)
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
    browser.click("#state-1")
    assert browser.find("#file").text == samples.AWKWARD_NAME
    for shown in "#source .lit", "#details code":
        assert samples.AWKWARD_CALL in browser.values(shown, "it.textContent")[0]
    assert not browser.values("img", "1")


def check_many_coroutines(browser: Browser) -> None:
    browser.open(samples.many_coroutines())
    assert len(browser.values(".entry", "1")) == 200
    browser.find("#coroutines").send_keys(Keys.END)
    assert browser.find("#name").text == "step199" and browser.is_in_sight(".entry.selected")
    browser.click("#state-1")
    browser.click("#details .chip.callee")
    assert browser.find("#name").text == "step198"


def check_many_states(browser: Browser) -> None:
    browser.open(samples.many_states())
    for name in samples.STATES:
        started = browser.busy_seconds()
        browser.click(f".entry[title={name}]")
        browser.find("#diagram").send_keys(Keys.END)
        opened = browser.busy_seconds()
        browser.press(*[Keys.UP] * 10)
        assert browser.lit_states() == {"state-490"}
        each = (browser.busy_seconds() - opened) / 10
        print(f"{name}: opened in {opened - started:.2f} s, then {each * 1000:.0f} ms a key")
        assert "pause(490)" in browser.find("#source .lit").text
        for pane in "#diagram .node", "#source .line", "#code .line", "#map .row":
            assert browser.is_in_sight(pane + ".lit"), (name, pane)


def run(*checks: Callable[[Browser], None]) -> None:
    browser = Browser(sys.argv[2])
    try:
        for check in checks:
            check(browser)
            browser.check_quiet()
    finally:
        browser.driver.quit()


def check_selecting(browser: Browser) -> None:
    check_mouse(browser)
    check_keyboard(browser)


if __name__ == "__main__":
    run(check_selecting, check_awkward_text, check_many_coroutines, check_many_states)
