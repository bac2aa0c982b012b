"""uvloop through the Protocol (callback) interface, its fastest. TCP_NODELAY is its default."""
import asyncio
import sys
from typing import Any

import uvloop


class Echo(asyncio.Protocol):
    def connection_made(self, transport: Any) -> None:
        self.write = transport.write

    def data_received(self, data: bytes) -> None:
        self.write(data)


loop = uvloop.new_event_loop()
port = int(sys.argv[1])
server = loop.run_until_complete(loop.create_server(Echo, "127.0.0.1", port, backlog=4096))
loop.run_forever()
