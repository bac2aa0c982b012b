#!/bin/bash
# bank.sh CAWAIT COUNT: each fault of the example is found and replays, and without them that many
# seeds pass, with the same trace each time.
set -euo pipefail
cawait=$1 count=$2 bank=$(cd "$(dirname "$0")/../../../../docs/examples" && pwd)/bank.c
PATH=$(dirname "$cawait"):$PATH

for fault in LOST_UPDATE SHORT_READ APPLIED_TWICE; do
    "$cawait" run --seeds 1:1000 "-D$fault" "$bank" 2>found && exit 1
    sh -c "$(tail -n 1 found)" >replayed && exit 1
    head -n 1 found | diff - replayed
    grep '^cawait: seed' found
done
"$cawait" run --seeds "1:$count" "$bank"

"$cawait" cc -O2 "$bank" -o bank
export CAW_BACKEND=sim CAW_TRACE=1
for ((seed = 1; seed <= count; seed++)); do
    CAW_SEED=$seed ./bank &>first
    CAW_SEED=$seed ./bank &>second
    cmp first second
    cksum <first
done >sums
grep -q 'waits for descriptor in receive (.*bank.c:[0-9]*)' first
test "$(sort -u sums | wc -l)" -eq "$count"
echo "$count different traces, each the same twice"
