#!/bin/bash
# seeds.sh CAWAIT COUNT: our tests of tasks, synchronisation and I/O, under that many seeds each.
set -euo pipefail
cawait=$1 count=$2 tests=$(cd "$(dirname "$0")/../.." && pwd)

# under_seeds TEST [ARGUMENT...]
under_seeds() {
    printf '%s: ' "$1"
    "$cawait" run --seeds "1:$count" -O0 -w -I "$tests/../support" -ldl "$tests/$1.c" "${@:2}"
}

for name in loop/cancellation sync/sync sync/select task/combine io/streams io/sockets; do
    under_seeds $name
done
under_seeds task/random_trees 5
under_seeds threads/random_programs 1 3
# Its last case is a loop inside another, which cannot be simulated.
CAW_BACKEND=poll under_seeds loop/tasks
