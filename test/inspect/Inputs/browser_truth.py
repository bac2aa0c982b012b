"""browser_truth.py CAWAIT BROWSER: what the page says of allocations, macros and generated code."""
from pathlib import Path

from browser import Browser, run

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parents[2] / "docs/examples"


def lit_code(browser: Browser) -> str:
    return "\n".join(browser.values("#code .lit .text", "it.textContent"))


def check_allocations(browser: Browser) -> None:
    browser.open(str(EXAMPLES / "http_server.c"))
    browser.click(".entry[title=await_request]")
    assert "1 call allocates" in browser.find("#figures").text
    browser.click("#state-1")
    details = browser.find("#details").text
    assert "caw_stream_read_line is allocated, because it is defined in another file" in details
    assert "caw_race, caw_event_wait are embedded." in details and "no allocation" not in details
    assert "caw__" not in browser.find("#diagram").text
    assert "heap" in browser.find("#state-1").text


def check_macros(browser: Browser) -> None:
    browser.open(str(HERE / "macros.c"))
    browser.click(".entry[title=test_lines]")
    assert browser.values("#source .line", "Number(it.dataset.row)") == list(range(28, 38))
    for state, rows in enumerate([{28}, {29}, {30}, {30}, {32, 33, 34}, {35}]):
        browser.click(f"#state-{state}")
        assert browser.lit_rows("source") == rows, state
    browser.click('#source [data-row="34"]')
    assert browser.lit_states() == {"state-4"}
    assert "nap is allocated, because the call is deferred" in browser.find("#details").text
    browser.click("#state-4")
    assert browser.find("#details code").text.startswith("await caw_race(dump(0), caw_sleep(")


def check_spans(browser: Browser) -> None:
    browser.open(str(HERE / "macros.c"))
    browser.click(".entry[title=test_lines]")
    browser.click("#state-2")
    assert "caw_resume2:" in lit_code(browser) and "caw_resume3" not in lit_code(browser)
    browser.click("#code .lit")
    assert browser.lit_states() == {"state-2"}
    browser.click(".header[data-field=head]")
    assert lit_code(browser) == "CAW__WITH_HEADER(test_lines_co)"
    browser.click(".variable[data-field=head]")
    assert "co->head = head;" in lit_code(browser) and "CAW__WITH" not in lit_code(browser)

    browser.click(".entry[title=main]")
    for state, text, number in (6, '#include "macros.inc"', "46"), (7, "dump(8)", "100"):
        browser.click(f"#state-{state}")
        assert text in browser.find("#source .lit").text
        assert browser.find("#source .lit .number").text == number
        assert f"caw_resume{state}:" in lit_code(browser)


def check_resume_labels_are_in_sight(browser: Browser) -> None:
    for source in HERE / "macros.c", EXAMPLES / "http_server.c", EXAMPLES / "shards.c":
        browser.open(str(source))
        for entry in browser.values(".entry", "it.id"):
            browser.click(f"#{entry}")
            for state in range(1, len(browser.values("#diagram [id^=state-]", "1"))):
                browser.click(f"#state-{state}")
                label, = browser.values("#code .lit:has(.word)", "it.id")
                assert f"caw_resume{state}:" in browser.find(f"#{label}").text, (source, entry)
                assert browser.is_in_sight(f"#{label} .word"), (source, entry, state)


if __name__ == "__main__":
    run(check_allocations, check_macros, check_spans, check_resume_labels_are_in_sight)
