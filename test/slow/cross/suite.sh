#!/bin/bash
# For the scripts that build the runtime for another target with CMake, and run lit's tests on it.
# Each takes the cawait to use, and then any flags for lit, such as `--filter runtime/io`.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../.." && pwd)
# shellcheck source=.ci/packages.sh
source "$root/.ci/packages.sh"

cawait=$(realpath -m "${1:?which cawait?}")
lit_flags=("${@:2}")
build=$root/build-cross/${0##*/}
cmake_flags=()
passed=0 failed=0

# need PACKAGE...
need() {
    choose_llvm
    local version=$oldest_llvm
    can_have "llvm-$version-tools" || version=$llvm
    install_packages cmake ninja-build python3-psutil "clang-$llvm" "llvm-$version-tools" "$@"
    lit=(/usr/bin/python3 "/usr/lib/llvm-$version/build/utils/lit/lit.py")
    [[ -f ${lit[1]} ]] || lit=(lit)
}

# from_conda_forge DIRECTORY ARGUMENT...: for what Debian has no package of.
from_conda_forge() {
    command -v micromamba >/dev/null || { say "this needs micromamba, to install ${*:2}" && exit 1; }
    micromamba create -y -q -p "$1" -c conda-forge "${@:2}" >&2
}

# build_runtime CMAKE-FLAG...
build_runtime() {
    local log strict=OFF
    [[ $(gcc -dumpversion) != 12 ]] || strict=ON
    log=$(cmake -S "$root" -B "$build" -G Ninja -DCAWAIT_TESTS=ON "-DCAWAIT_WERROR=$strict" -DCMAKE_SYSTEM_NAME=Linux \
        "-DCAWAIT_EXECUTABLE=$cawait" "-DCAWAIT_CLANG=clang-$llvm" -DCAWAIT_WITH_LIBURING=OFF \
        -DCAWAIT_WITH_TLS=OFF -DCAWAIT_WITH_HTTP=OFF "$@" 2>&1 &&
        cmake --build "$build" --parallel "$(nproc)" --target cawait-test-depends -- --quiet 2>&1) && return
    printf '%s\n' "$log" "0 passed, 1 failed"
    exit 1
}

# build_for_qemu TRIPLE ARCHITECTURE
build_for_qemu() {
    # LD_LIBRARY_PATH keeps the loader from taking a 32-bit libc of the host, with which it hangs.
    build_runtime "-DCMAKE_C_COMPILER=$1-gcc" \
        "-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-$2;-L;/usr/$1;-E;LD_LIBRARY_PATH=/usr/$1/lib"
}

# wrap NAME COMMAND...: makes $build/compilers/NAME, which runs that with further arguments.
wrap() {
    mkdir -p "$build/compilers"
    printf '#!/bin/bash\nexec %s "$@"\n' "$(printf '%q ' "${@:2}")" >"$build/compilers/$1"
    chmod +x "$build/compilers/$1"
}

# For a target whose programs run here as they are. The compilers are the wrappers called gcc and
# clang.
build_with_wrappers() {
    build_runtime "-DCMAKE_C_COMPILER=$build/compilers/gcc" "-DCAWAIT_CLANG=$build/compilers/clang" \
        -DCMAKE_CROSSCOMPILING_EMULATOR=env "${cmake_flags[@]}"
}

# check COMMAND...: counts it as one test.
check() {
    if "$@"; then ((++passed)); else ((++failed)) && echo "FAIL: $*"; fi
}

# Runs the tests of generated code and of the runtime.
run_tests() {
    local results=$build/results.json status=0 failures
    : >"$results"
    "${lit[@]}" --succinct --verbose \
        --no-progress-bar --output "$results" --filter ':: (exec|runtime)/' "${lit_flags[@]}" "$build/test" ||
        status=1
    passed=$((passed + $(grep -c '"code": "PASS"' "$results" || true)))
    failures=$(grep -cE '"code": "(FAIL|XPASS|TIMEOUT|UNRESOLVED)"' "$results" || true)
    failed=$((failed + (failures > status ? failures : status)))
}

report() {
    echo "$passed passed, $failed failed"
    ((failed == 0))
}
