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
passed=0 failed=0

# need PACKAGE...
need() {
    choose_llvm
    install_packages cmake ninja-build python3-psutil "clang-$llvm" "llvm-$llvm-tools" "$@"
}

# build_runtime CMAKE-FLAG...
build_runtime() {
    local log
    log=$(cmake -S "$root" -B "$build" -G Ninja -DCAWAIT_TESTS=ON -DCMAKE_SYSTEM_NAME=Linux \
        "-DCAWAIT_EXECUTABLE=$cawait" "-DCAWAIT_CLANG=clang-$llvm" -DCAWAIT_WITH_LIBURING=OFF \
        -DCAWAIT_WITH_TLS=OFF -DCAWAIT_WITH_HTTP=OFF "$@" 2>&1 &&
        cmake --build "$build" --parallel "$(nproc)" --target cawait-test-depends 2>&1) && return
    printf '%s\n' "$log" "0 passed, 1 failed"
    exit 1
}

# build_for_qemu TRIPLE ARCHITECTURE
build_for_qemu() {
    # LD_LIBRARY_PATH keeps the loader from taking a 32-bit libc of the host, with which it hangs.
    build_runtime "-DCMAKE_C_COMPILER=$1-gcc" \
        "-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-$2;-L;/usr/$1;-E;LD_LIBRARY_PATH=/usr/$1/lib"
}

# check COMMAND...: counts it as one test.
check() {
    if "$@"; then ((++passed)); else ((++failed)) && echo "FAIL: $*"; fi
}

# run_tests REGEX: runs those whose paths start so.
run_tests() {
    local results=$build/results.json status=0 failures
    rm -f "$results"
    /usr/bin/python3 "/usr/lib/llvm-$llvm/build/utils/lit/lit.py" --succinct --verbose \
        --no-progress-bar --output "$results" --filter ":: ($1)" "${lit_flags[@]}" "$build/test" ||
        status=1
    passed=$((passed + $(grep -c '"code": "PASS"' "$results" || true)))
    failures=$(grep -cE '"code": "(FAIL|XPASS|TIMEOUT|UNRESOLVED)"' "$results" || true)
    failed=$((failed + (failures > status ? failures : status)))
}

report() {
    echo "$passed passed, $failed failed"
    ((failed == 0))
}
