"""How lit runs the tests. `./dev test` starts it on the build tree."""
import ctypes
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import lit.formats

config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]

tests = Path(__file__).resolve().parent
root = tests.parent
build = Path(config.build)
# A build for another C library has `env` as its emulator: its programs run as they are.
is_emulated = config.emulator not in ("", "env")


def words(*parts: object) -> str:
    return shlex.join(str(part) for part in parts)


def compiler(path: str, *cross_flags: str) -> str:
    if not is_emulated:
        return words(path)
    return words(tests / "support/cross-cc", words(*config.emulator.split(";")), path,
                 *cross_flags)


def cawait_cc(command: str) -> str:
    target = ["-L", config.library_directory] if config.emulator else []
    return words("env", f"CAWAIT_CC={command}", config.cawait, "cc",
                 "-Wall", "-Wextra", "-Werror", "-I", tests / "support", *target)


def sanitizer(variant: str, *flags: str) -> str:
    """The flags, and the runtime that was built with them. A cross build has no sanitizers."""
    return "-g" if config.emulator else words("-g", *flags, "-L", build / "test" / variant)


def kernel_has_io_uring() -> bool:
    """Whether a ring such as the runtime's can be made. Containers often forbid it."""
    io_uring_setup, single_issuer, defer_taskrun = 425, 1 << 12, 1 << 13
    parameters = (ctypes.c_uint32 * 30)(0, 0, single_issuer | defer_taskrun)
    ring: int = ctypes.CDLL(None).syscall(io_uring_setup, 1, parameters)
    if ring >= 0:
        os.close(ring)
    return ring >= 0


def target_macros() -> set[str]:
    lines = subprocess.run([config.compiler, "-dM", "-E", "-xc", "-"], input="#include <errno.h>",
                           capture_output=True, text=True, check=True).stdout.splitlines()
    return {line.split()[1] for line in lines}


def tool_rooms() -> str:
    """Flags that build a unit test against the tool's rooms; they go after its source."""
    archives = sorted((build / "tool").glob("libcawait-tool-*.a"))
    sanitizers = ["-fsanitize=address,undefined"] if config.sanitized_tool else []
    return (words("-D_GNU_SOURCE=", "-I", root / "tool", *sanitizers,
                  "-Wl,--start-group", *archives, "-Wl,--end-group")
            + " $(pkg-config --cflags --libs glib-2.0 jansson)")


config.name = "cawait"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp", ".test"]
config.excludes = ["Inputs", "support", "bench"] + ([] if "slow" in lit_config.params else ["slow"])
config.test_source_root = str(tests)
config.test_exec_root = str(build / "test")
lit_config.maxIndividualTestTime = 900 if "slow" in lit_config.params else 600

gcc = compiler(config.compiler)
clang = compiler(config.clang, "--target=" + Path(config.compiler).name.removesuffix("-gcc"),
                 "-Qunused-arguments")  # such as the -L that every cross build is given

# lit adds %s, %S and %t. A name that starts with another must come before it.
config.substitutions += [
    ("%build_clang", cawait_cc(clang)),
    ("%build", cawait_cc(gcc)),
    ("%cawait", words(config.cawait)),
    ("%clang", clang),
    ("%gcc", gcc),
    ("%asan", sanitizer("asan", "-fsanitize=address,undefined", "-fno-sanitize-recover=all",
                        "-fno-omit-frame-pointer")),
    ("%tsan", sanitizer("tsan", "-fsanitize=thread")),
    ("%virtual", "env CAW_CLOCK=virtual"),
    ("%python", words(sys.executable)),
    ("%root", words(root)),
    ("%install", words("source", tests / "support/install.sh", build)),
    ("%recipes", words(sys.executable, tests / "support/run_recipes.py")),
    ("%rooms", tool_rooms()),
    ("%libclang", words(config.libclang)),
    ("%libraries", words(config.library_directory)),
]

for library, feature in [("cawait-tls", "tls"), ("cawait-http", "http"), ("uring", "liburing")]:
    if library in config.libraries:
        config.available_features.add(feature)
if shutil.which("node"):
    config.available_features.add("node")
if shutil.which("arm-none-eabi-gcc"):
    config.available_features.add("arm-none-eabi")
if shutil.which("valgrind"):
    config.available_features.add("valgrind")
config.available_features.add(config.emulator.split(";")[0] or "native")
if not is_emulated:
    config.available_features.add("unemulated")
macros = target_macros()
for macro, feature in [("__linux__", "linux"), ("__GLIBC__", "glibc")]:
    if macro in macros:
        config.available_features.add(feature)
if config.sanitized_tool:
    config.available_features.add("sanitized-tool")

# FileCheck, not, count and split-file lie beside the lit that is running.
llvm_tools = Path(lit.__file__).resolve().parents[4] / "bin"
config.environment["PATH"] = os.pathsep.join([os.environ["PATH"], str(llvm_tools)])
# The back ends that can start here, for tests that run a whole program on each.
has_ring = "uring" in config.libraries and kernel_has_io_uring()
backends = "epoll poll" if "__linux__" in macros else "poll"
config.environment["BACKENDS"] = backends + " io_uring" if has_ring else backends
config.environment["LC_ALL"] = "C.UTF-8"
config.environment["XDG_CACHE_HOME"] = str(build / "test" / "cache")
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
