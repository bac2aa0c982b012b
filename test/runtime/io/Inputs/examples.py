"""examples.py NAME PROGRAM [ARGUMENT...]: tries the example of that name on each back end."""
import os
import random
import resource
import signal
import socket
import struct
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import IO

PATIENCE = 60
program = sys.argv[2]


class Server:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdout
        self.process = process
        self.output: IO[str] = process.stdout
        self.port = int(self.output.readline().split()[-1])

    def connect(self, first_words: bytes = b"") -> socket.socket:
        client = socket.create_connection(("127.0.0.1", self.port), PATIENCE)
        client.sendall(first_words)
        return client

    def descriptors(self) -> int:
        return len(os.listdir(f"/proc/{self.process.pid}/fd"))

    def resident_kib(self) -> int:
        pages = Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]
        return int(pages) * resource.getpagesize() // 1024

    def processor_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def interrupt(self) -> None:
        self.process.send_signal(signal.SIGINT)

    def ends_with(self, status: int) -> str:
        rest = self.output.read()
        assert self.process.wait() == status, self.process.returncode
        return rest


@contextmanager
def started(*arguments: str) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen([program, *arguments], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def receive(client: socket.socket, size: int) -> bytes:
    """Gives fewer only at the end of the stream."""
    data = b""
    while len(data) < size and (more := client.recv(min(size - len(data), 1 << 16))):
        data += more
    return data


def hears(client: socket.socket, text: bytes) -> None:
    data = receive(client, len(text))
    assert data == text, data


def reset(client: socket.socket) -> None:
    client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    client.close()


def check_echoes(clients: list[socket.socket]) -> None:
    messages = [random.randbytes(random.randint(1, 6000)) for _ in clients]
    for client, message in zip(clients, messages):
        client.sendall(message)
    for client, message in zip(clients, messages):
        hears(client, message)


def never_reading(server: Server) -> socket.socket:
    client = server.connect()
    client.setblocking(False)
    try:
        while True:
            client.send(bytes(1 << 16))
    except BlockingIOError:
        return client


def run_short_of_descriptors(server: Server, served: list[socket.socket]) -> None:
    pid, room = server.process.pid, 20
    limits = resource.prlimit(pid, resource.RLIMIT_NOFILE)
    limit = max(map(int, os.listdir(f"/proc/{pid}/fd"))) + room
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (limit, limits[1]))
    crowd = [server.connect(b"x") for _ in range(limit - server.descriptors() + room)]
    until(lambda: server.descriptors() == limit)
    before = server.processor_seconds()
    time.sleep(0.2)
    assert server.processor_seconds() - before < 0.1
    check_echoes(served)
    for client in crowd:
        hears(client, b"x")
        client.close()
    resource.prlimit(pid, resource.RLIMIT_NOFILE, limits)


def echo(connections: str, rounds: str) -> None:
    """Under ASan the exit checks that no memory is left; without it, give several rounds."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, int(connections) + 1000), most))
    with started() as process:
        server = Server(process)
        at_rest, resident = server.descriptors(), [server.resident_kib()]
        for _ in range(int(rounds)):
            good = [server.connect() for _ in range(10)]
            bad = [never_reading(server), never_reading(server), server.connect(b"stalls")]
            for size in range(50):
                reset(server.connect(bytes(size * 1000)))
                check_echoes(good)
            until(lambda: server.descriptors() == at_rest + len(good) + len(bad))
            run_short_of_descriptors(server, good)
            good += [server.connect() for _ in range(int(connections))]
            check_echoes(good)
            assert server.descriptors() >= at_rest + len(good)
            resident.append(server.resident_kib())
            for client in good + bad:
                reset(client)
            until(lambda: server.descriptors() == at_rest)
            resident.append(server.resident_kib())
        print(f"{connections} connections; KiB resident at rest, loaded, at rest...: {resident}")
        if int(rounds) > 1:
            assert resident[-1] < min(resident[0] + 4096, resident[2] + 256)
        with never_reading(server), server.connect():
            server.interrupt()
            server.ends_with(0)


def echo_threads() -> None:
    with started("0", "3") as process:
        server = Server(process)
        check_echoes([server.connect() for _ in range(100)])
        server.interrupt()
        assert len(set(server.ends_with(0).splitlines())) == 3


def redis(server: Server, tool: str, *arguments: str) -> str:
    return subprocess.run([tool, "-h", "127.0.0.1", "-p", str(server.port), *arguments],
                          capture_output=True, text=True, check=True, timeout=PATIENCE).stdout


def count_answers(client: socket.socket, key: int, counts: list[int]) -> None:
    """Keeps many requests under way until the server ends the connection, which has to be clean."""
    with client, client.makefile("rb") as answers:
        client.sendall(b"INCR %d\r\n" % key * 40)
        for line in answers:
            counts[key] += 1
            assert line == b":%d\r\n" % counts[key], line
            client.sendall(b"INCR %d\r\n" % key)


def shards() -> None:
    with started("0", "3") as process:
        server = Server(process)
        for words, answer in [("PING", "PONG"), ("SET a b", "OK"), ("GET a", "b"), ("INCR n", "1"),
                              ("DBSIZE", "2"), ("DEL a", "1"), ("GET a", "")]:
            assert redis(server, "redis-cli", *words.split()) == answer + "\n", words
        report = redis(server, "redis-benchmark", "-q", "-n", "2000", "-P", "4", "-d", "300",
                       "-t", "ping,set,get,incr")
        assert report.count("requests per second") == 5, report
        assert redis(server, "redis-cli", "GET", "counter:__rand_int__") == "2000\n"
        hears(server.connect(b"*1\r\n$-5\r\n"), b"-ERR Protocol error\r\n")
    with started("0", "3") as process, ThreadPoolExecutor(20) as pool:
        server, counts = Server(process), [0] * 20
        clients = [pool.submit(count_answers, server.connect(), key, counts) for key in range(20)]
        until(lambda: min(counts) > 100)
        process.terminate()
        for client in clients:
            client.result()
        ran = [int(line.split()[3]) for line in server.ends_with(0).splitlines()]
        assert sum(ran) == sum(counts) and min(ran) > 0, (ran, counts)


def chat() -> None:
    with started() as process:
        server = Server(process)
        ann = server.connect(b"ann\n")
        hears(ann, b"welcome\n")
        bob = server.connect(b"bob\r\nhello\n")
        hears(bob, b"welcome\n")
        hears(ann, b"bob joined\nbob: hello\n")
        ann.sendall(b"100%s\n")
        hears(bob, b"ann: 100%s\n")
        bob.sendall(bytes(1000))
        hears(ann, b"bob left\n")

        # One who never reads is shown out, and the others miss nothing.
        deaf = server.connect(b"deaf\n")
        hears(ann, b"deaf joined\n")
        talker = server.connect(b"talker\n")
        hears(ann, b"talker joined\n")
        line, heard = b"x" * 200 + b"\n", ann.makefile("rb")
        left = False
        while not left:
            talker.sendall(line * 200)
            for _ in range(200):
                if (said := heard.readline()) == b"deaf left\n":
                    left, said = True, heard.readline()
                assert said == b"talker: " + line, said
        deaf.close()
        server.interrupt()
        server.ends_with(-signal.SIGINT)


def curl(*arguments: str) -> str:
    return subprocess.check_output(["curl", "-q", "-sS", "--noproxy", "*", *arguments], text=True)


def http_server(wrk_seconds: str) -> None:
    with started() as process:
        server = Server(process)
        site = f"http://127.0.0.1:{server.port}"
        assert curl("-w", "%{http_code} %{num_connects}\n", site, f"{site}/x", site) == (
            "Hello from cawait\n200 1\n404 0\nHello from cawait\n200 0\n")
        assert curl("-d", "a=b", f"{site}/echo") == "a=b"
        for request, status in [
            (b"nonsense\r\n", b"400"),
            (b"POST /echo HTTP/1.1\r\nContent-Length: -1\r\n", b"400"),
            (b"POST /echo HTTP/1.1\r\nContent-Length: 99999999999999999999999\r\n", b"413"),
            (b"POST /echo HTTP/1.1\r\nTransfer-Encoding: chunked\r\n", b"501"),
            (b"GET / HTTP/1.0\r\n\r\n", b"200"),
        ]:
            assert receive(server.connect(request), 999).startswith(b"HTTP/1.1 " + status), request
        if int(wrk_seconds):
            report = subprocess.check_output(["wrk", "-t1", "-c64", "-d", wrk_seconds, site],
                                             text=True)
            print(report)
            assert "errors" not in report and "Non-2xx" not in report
            assert int(report.partition(" requests in")[0].split()[-1]) > 0

        # The answer to the first of two requests sent together shows that the second has begun.
        idle = server.connect()
        busy = server.connect(b"GET / HTTP/1.1\r\n\r\nGET /slow HTTP/1.1\r\n")
        hears(busy, b"HTTP/1.1 200")
        server.interrupt()
        assert receive(idle, 1) == b""
        busy.sendall(b"\r\n")
        assert receive(busy, 999).endswith(b"Connection: close\r\n\r\nWorth the wait\n")
        assert server.ends_with(-signal.SIGINT) == "stopped: Operation canceled\n"

    with started("0", "200") as process:
        server = Server(process)
        idle, slow = server.connect(), server.connect(b"GET / HTTP/1.1\r\nHost")
        assert receive(idle, 1) == b""
        assert receive(slow, 999).startswith(b"HTTP/1.1 408")


def tail_grep() -> None:
    log = Path(program + ".log")
    log.write_text("an error\nfine\nerr")
    with started(str(log), "error", "3") as process, log.open("a", buffering=1) as growing:
        assert process.stdout
        assert process.stdout.readline() == "an error\n"
        growing.write("or two\nfine again\n")
        assert process.stdout.readline() == "error two\n"
        growing.write("last error\nerror too many\n")
        assert process.stdout.read() == "last error\n"
        assert process.wait() == 0
    missing = subprocess.run([program, f"{log}.missing", "x"], capture_output=True, text=True)
    assert missing.returncode == 1 and missing.stderr.endswith("No such file or directory\n")


def guest(host: str) -> None:
    printed = subprocess.check_output([program], text=True, timeout=PATIENCE)
    assert printed == "".join(f"{host} sends {n}\ncawait got {n}\n" for n in "123"), printed


def main() -> None:
    random.seed(1)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # if ignored, children ignore it too
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    for backend in os.environ["BACKENDS"].split():
        signal.alarm(5 * PATIENCE)
        print("back end:", backend, flush=True)
        os.environ["CAW_BACKEND"] = backend
        globals()[sys.argv[1]](*sys.argv[3:])


if __name__ == "__main__":
    main()
