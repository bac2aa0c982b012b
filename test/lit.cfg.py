"""How lit runs the tests. `./dev test` starts it on the build tree."""
import os
import shlex
import sys
from pathlib import Path
from typing import Any

import lit.formats  # type: ignore[import]

config: Any = globals()["config"]

tests = Path(__file__).resolve().parent
root = tests.parent
build = Path(config.build)


def words(*parts: object) -> str:
    return shlex.join(str(part) for part in parts)


def cawait_cc(compiler: str) -> str:
    return words("env", f"CAWAIT_CC={compiler}", config.cawait, "cc",
                 "-Wall", "-Wextra", "-Werror", "-I", tests / "support")


def tool_rooms() -> str:
    """Flags that build a unit test against the tool's rooms; they go after its source."""
    archives = sorted((build / "tool").glob("libcawait-tool-*.a"))
    sanitizers = ["-fsanitize=address,undefined"] if config.sanitized_tool else []
    return (words("-D_GNU_SOURCE=", "-I", root / "tool", *sanitizers,
                  "-Wl,--start-group", *archives, "-Wl,--end-group")
            + " $(pkg-config --cflags --libs glib-2.0)")


config.name = "cawait"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp", ".test"]
config.excludes = ["Inputs", "support", "bench"]
config.test_source_root = str(tests)
config.test_exec_root = str(build / "test")

# lit adds %s, %S and %t. A name that starts with another must come before it.
config.substitutions += [
    ("%build_clang", cawait_cc(config.clang)),
    ("%build", cawait_cc(config.compiler)),
    ("%cawait", words(config.cawait)),
    ("%clang", words(config.clang)),
    ("%gcc", words(config.compiler)),
    ("%asan", words("-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all",
                    "-fno-omit-frame-pointer", "-L", build / "test/asan")),
    ("%tsan", words("-g", "-fsanitize=thread", "-L", build / "test/tsan")),
    ("%virtual", "env CAW_CLOCK=virtual"),
    ("%python", words(sys.executable)),
    ("%root", words(root)),
    ("%binary_dir", words(build)),
    ("%rooms", tool_rooms()),
]

for library, feature in [("cawait-tls", "tls"), ("cawait-http", "http"), ("uring", "liburing")]:
    if library in config.libraries:
        config.available_features.add(feature)
if config.sanitized_tool:
    config.available_features.add("sanitized-tool")

# FileCheck, not, count and split-file lie beside the lit that is running.
llvm_tools = Path(lit.__file__).resolve().parents[4] / "bin"
config.environment["PATH"] = os.pathsep.join([os.environ["PATH"], str(llvm_tools)])
config.environment["LC_ALL"] = "C.UTF-8"
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
