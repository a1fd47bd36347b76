#!/usr/bin/env bash
# Runs the benchmark on small sizes. It must end well, with a right answer for each family in both its forms.
# usage: benchmark.sh FENCELINE_BENCH
set -euo pipefail
bench=$1

fail() { echo "FAILED: $1"; exit 1; }

families=(ttas-lock:2 mcs-lock:2 treiber-stack:2 linked-queue:2 bounded-queue:2 stealing-deque:2 ring-buffer:2
  c-ring:3 c-counter:3 c-coherence:2 ptx-ticket:3 ptx-ticket-mixed:3 ptx-cas:3 ptx-ring:4 ptx-barrier:6
  c-ring:15)
status=0
table=$("$bench" --seconds 1000 "${families[@]/#/--family=}") || status=$?
echo "$table"
((status == 0)) || fail "the benchmark ended with status $status"
for family in "${families[@]}"; do
  for work in "${family/:/ }" "${family/:/ } broken"; do
    grep -qE "^$work +fenceline .* 1 of 1 decided$" <<< "$table" || fail "$work was not decided"
  done
done

programs=$("$bench" --seconds 1000 --c --family=mcs-lock:2) || fail "the C program was answered wrongly"
[[ $(grep -c ' 1 of 1 decided$' <<< "$programs") == 2 ]] || fail "the C program was not decided"

# The benchmark has just read the 32,767 states of c-ring 15. That memory must not be charged to the next run.
mebibytes=$(awk '/^c-ring 15 broken / { print $6 }' <<< "$table")
((mebibytes > 0 && mebibytes < 20)) || fail "c-ring 15 broken was charged $mebibytes MiB"

if command -v nvcc > /dev/null; then
  launches=$("$bench" --seconds 1000 --gpu --blocks 1,2) || fail "a kernel was answered wrongly"
  [[ $(grep -c '  right' <<< "$launches") == 9 ]] || fail "some launch was not measured"
else
  echo "the kernels were skipped, since nvcc is not installed"
fi
