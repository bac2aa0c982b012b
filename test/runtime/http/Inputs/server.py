"""server.py CERTIFICATE COMMAND...: runs the command beside two servers from http.server.

The command finds them in HTTP_PORT and HTTPS_PORT, and is kept away from any proxy.
"""
import os
import ssl
import subprocess
import sys
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

BLOCK = bytes(range(251)) * 256
gates: defaultdict[str, threading.Event] = defaultdict(threading.Event)
poured: defaultdict[str, int] = defaultdict(int)
dropped: defaultdict[str, int] = defaultdict(int)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def begin(self, size: int, status: int = 200, *headers: tuple[str, str]) -> None:
        self.send_response(status)
        for name, value in (("Content-Length", str(size)), *headers):
            self.send_header(name, value)
        self.end_headers()

    def reply(self, body: bytes, status: int = 200, *headers: tuple[str, str]) -> None:
        self.begin(len(body), status, *headers)
        if self.command != "HEAD":
            self.wfile.write(body)

    def do_GET(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        route, _, argument = self.path[1:].partition("/")
        if route == "echo":
            seen = [self.headers.get_all(name) for name in ("X-Test", "Content-Type")]
            self.reply(f"{self.command} {seen[0]} {seen[1]} ".encode() + body, 200,
                       ("X-Twice", "one"), ("X-Twice", "two"))
        elif route == "bytes":
            self.reply((BLOCK * (int(argument) // len(BLOCK) + 1))[:int(argument)])
        elif route == "peer":
            self.reply(str(self.client_address[1]).encode())
        elif route == "hop":
            target = f"/hop/{int(argument) - 1}" if int(argument) else "/echo"
            self.reply(b"moved", 302, ("Location", target))
        elif route == "see":
            status, _, target = argument.partition("/")
            self.reply(b"moved", int(status), *([("Location", target)] if target else []))
        elif route == "rambling":
            self.begin(1 << 60, 302, ("Location", "/echo"))
            while True:
                self.wfile.write(BLOCK)
        elif route == "secrets":
            self.reply(f"{self.headers['Authorization']} {self.headers['Cookie']}".encode())
        elif route == "drop":
            dropped[argument] += 1
            self.close_connection = True
        elif route == "dropped":
            self.reply(str(dropped[argument]).encode())
        elif route == "astray":
            self.reply(b"", 302, ("Location", "file:///dev/null"))
        elif route == "cut":
            self.begin(100)
            self.wfile.write(b"short")
            self.close_connection = True
        elif route == "gated":
            self.begin(4)
            gates[argument].wait()
            self.wfile.write(b"late")
        elif route == "open":
            gates[argument].set()
            self.reply(b"")
        elif route == "endless":
            self.begin(1 << 60)
            while True:
                self.wfile.write(BLOCK)
                poured[argument] += len(BLOCK)
        elif route == "poured":
            self.reply(str(poured[argument]).encode())
        else:
            self.reply(b"no such page", 404)

    do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_GET


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exc_info()[1], OSError):  # the tests hang up on purpose
            super().handle_error(request, client_address)


def main() -> int:
    plain, secure = (Server(("127.0.0.1", 0), Handler) for _ in range(2))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(sys.argv[1])
    secure.socket = context.wrap_socket(secure.socket, server_side=True)
    for server in plain, secure:
        threading.Thread(target=server.serve_forever, daemon=True).start()
    return subprocess.call(sys.argv[2:], timeout=120, env=dict(
        os.environ, HTTP_PORT=str(plain.server_port), HTTPS_PORT=str(secure.server_port),
        no_proxy="*"))


if __name__ == "__main__":
    sys.exit(main())
