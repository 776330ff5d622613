#!/usr/bin/env bash
# each_ending.sh ROUNDS PROGRAM...
# Runs PROGRAM with each kind of work and each way to exit. Every run must end quietly with status 7.
set -uo pipefail
rounds=$1
shift

failures=0
for work in regions copies routines nowait team; do
  for ending in return thread parallel; do
    for ((round = 0; round < rounds; round++)); do
      output=$(timeout 60 "$@" "$work" "$ending" "$round" 2>&1)
      status=$?
      if ((status != 7)) || [[ $output != leaving ]]; then
        printf '%s\n' "$work $ending $round: the status was $status:" "$output"
        failures=$((failures + 1))
      fi
    done
  done
done
((failures == 0))
