"""page.py DIRECTORY LAST: prints the output of its index.html in Chromium, once that holds LAST."""
import functools
import http.server
import sys
import threading
import time
from typing import Any

from browser import Browser


class Handler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


def main() -> None:
    directory, last = sys.argv[1:]
    handler = functools.partial(Handler, directory=directory)
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    browser = Browser()
    try:
        browser.driver.get(f"http://127.0.0.1:{server.server_port}/index.html")
        output, deadline = "", time.monotonic() + 120
        messages: list[Any] = []
        while last not in output and not messages and time.monotonic() < deadline:
            time.sleep(0.2)
            output = browser.values("#output", "it.textContent")[0]
            messages = browser.driver.get_log("browser")
        print(output, end="")
        if messages:
            sys.exit(f"the console has {messages}")
    finally:
        browser.driver.quit()


if __name__ == "__main__":
    main()
