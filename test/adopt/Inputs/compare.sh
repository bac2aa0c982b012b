#!/bin/sh
# compare.sh CAWAIT DIRECTORY [FLAG...]: the program there prints the same, adopted and plain.
set -eu
cawait=$1
cd "$2"
shift 2
set -- -I "$(dirname "$0")" "$@" ./*.c
cc -DPLAIN -w "$@" -o plain
./plain >expected
"$cawait" adopt -o list "$@"
"$cawait" cc --adopt=list "$@" -o adopted
./adopted >actual
diff expected actual
