#!/usr/bin/env bash
# fail_each_call.sh STATS SIMULATOR PROGRAM...
# Runs PROGRAM with each call that STATS counts made to fail in turn.
set -uo pipefail
stats=$1
read -ra simulator <<<"$2"
shift 2

aborted=134
runs=0
while read -r call count; do
  for nth in $(printf '%s\n' 1 $((count > 1 ? 2 : 1)) "$count" | sort -un); do
    output=$(GANTRY_LOG=info "${simulator[@]}" --fail "$call:$nth" -- "$@" 2>&1)
    status=$?
    runs=$((runs + 1))
    if ((status == 0)) && grep -q '^PASS' <<<"$output"; then
      continue
    fi
    if ((status != aborted)) || ! grep -qE "$call: ZE_RESULT_|found no GPU driver" <<<"$output"; then
      printf '%s\n' "with $call:$nth, the status was $status:" "$output"
      exit 1
    fi
  done
done < <(awk '$(NF - 2) == "stats:" && $(NF - 1) ~ /^ze/ { print $(NF - 1), $NF }' "$stats")
echo "$runs runs"
((runs > 30))
