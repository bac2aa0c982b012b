"""Taking one sample of a workload, an echo server or the transform."""
import mmap
import os
import select
import socket
import subprocess
import time
from pathlib import Path
from typing import Optional

from commands import Workshop

Sample = dict[str, float]

UNSUPPORTED = 3  # the exit status of a program that lacks a workload
PATIENCE = 120  # seconds
COOLING = 5  # seconds; Linux reports free pages to the hypervisor after two


def start(cpus: list[int], *argv: object) -> "subprocess.Popen[str]":
    return subprocess.Popen([str(word) for word in argv], stdout=subprocess.PIPE, text=True,
                            preexec_fn=lambda: os.sched_setaffinity(0, cpus))


def finish(process: "subprocess.Popen[str]") -> tuple[list[str], int]:
    """The words that it printed, none if it lacks the workload, and its peak resident bytes."""
    with process, open(os.pidfd_open(process.pid)) as exited:
        if not select.select([exited], [], [], PATIENCE)[0]:
            process.kill()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, UNSUPPORTED):
            raise RuntimeError(f"ended with status {process.returncode}")
        assert process.stdout
        return [] if process.returncode else process.stdout.read().split(), usage.ru_maxrss * 1024


def warm_memory(size: int) -> None:
    """Uses and frees memory. A hypervisor may take back what has been free for some seconds, and
    then bills whichever entry comes first several times its whole cost."""
    with mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE, prot=mmap.PROT_WRITE) as memory:
        memory.madvise(mmap.MADV_HUGEPAGE)
        for offset in range(0, size, mmap.PAGESIZE):
            memory[offset] = 1


def let_memory_cool() -> None:
    time.sleep(COOLING)


def instructions(workshop: Workshop, program: Path, name: str, size: int) -> Sample:
    """For each operation. The difference between two sizes leaves out the start of the process."""
    few, many = (workshop.count_instructions(program, name, str(n))[0] for n in (size, 2 * size))
    return {"count": round((many - few) / size, 1)}


def workload(program: Path, name: str, size: int, checksum: str,
             cpus: list[int]) -> Optional[Sample]:
    words, resident = finish(start(cpus, program, name, size))
    if not words:
        return None
    if len(words) != 3 or words[0] != name or words[2] != checksum:
        raise RuntimeError(f"printed {words}, but the checksum is {checksum}")
    return {"ns": float(words[1]), "n": size, "bytes": resident / size}


def simulated_hour(cawait: str, source: Path, build: Path) -> Sample:
    subprocess.run([cawait, "cc", "-O2", source, "-o", build / "simulated"], check=True)
    began = time.monotonic()
    subprocess.run([build / "simulated", "3600"], check=True, stdout=subprocess.DEVNULL,
                   env={"CAW_BACKEND": "sim", "CAW_SEED": "1"})
    return {"ms": (time.monotonic() - began) * 1000}


def listens(pid: int, port: int) -> bool:
    """Whether this very process listens on 127.0.0.1:port."""
    rows = (line.split() for line in Path("/proc/net/tcp").read_text().splitlines())
    sockets = {f"socket:[{row[9]}]" for row in rows
               if row[1] == f"0100007F:{port:04X}" and row[3] == "0A"}
    return bool(sockets) and any(Path(os.path.realpath(fd)).name in sockets
                                 for fd in Path(f"/proc/{pid}/fd").iterdir())


def echo(program: Path, load: Path, connections: int, seconds: float,
         cpus: list[int]) -> Optional[Sample]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with start(cpus[:1], program, port) as server:
        try:
            deadline = time.monotonic() + 5
            while not listens(server.pid, port):
                if server.poll() == UNSUPPORTED:
                    return None
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"does not listen on 127.0.0.1:{port}")
                time.sleep(0.02)
            words, _ = finish(start(cpus[-1:], load, port, connections, seconds, server.pid))
            return dict(zip(("rps", "p99_us", "cpu_us"), map(float, words)))
        finally:
            server.kill()


def milliseconds(*argv: object) -> float:
    began = time.perf_counter()
    subprocess.run([str(word) for word in argv], check=True)
    return (time.perf_counter() - began) * 1000


def transform(cawait: str, source: Path, headers: Path, scratch: Path) -> Sample:
    output = scratch / "transformed.c"
    return {"ms": milliseconds(cawait, source, "-o", output),
            "gcc_ms": milliseconds("gcc", "-O2", "-I", headers, "-c", output,
                                   "-o", scratch / "transformed.o")}


def write_large_file(path: Path, lines: int) -> None:
    """Distinct functions that loop, yield, await, defer and spawn, 25 lines to a pair."""
    pairs = (f"""\
static generator(long) void multiples_{i}(long limit) {{
    for (long value = {i}; value < limit; value += {i + 1})
        yield(value);
}}

async long total_{i}(caw_mutex *lock, long limit) {{
    long total = 0;
    if (await caw_mutex_lock(lock) < 0)
        return -1;
    defer caw_mutex_unlock(lock);
    caw_with_timeout(deadline, {i + 1} * CAW_SEC);
    foreach (long value, multiples_{i}(limit)) {{
        if (value % 3 == 0)
            continue;
        if (await caw_sleep(value) < 0)
            break;
        total += value * {i + 2};
    }}
    if (total > limit)
        caw_detach(caw_spawn(total_{i}(lock, limit / 2)));
    else
        total += await total_{i // 2}(lock, limit - 1);
    return total;
}}

""" for i in range(lines // 25))
    path.write_text("#include <cawait.h>\n\n" + "".join(pairs))
