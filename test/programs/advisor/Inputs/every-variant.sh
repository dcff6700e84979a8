#!/usr/bin/env bash
# every-variant.sh COUNT OUTPUT ADVISE... -- BUILD... -- RUN...
# Has the advisor write each rank up to COUNT to OUTPUT, and builds and runs that.
set -euo pipefail
count=$1 output=$2
shift 2
advise=() build=()
while [[ $1 != -- ]]; do advise+=("$1") && shift; done
shift
while [[ $1 != -- ]]; do build+=("$1") && shift; done
shift
for rank in $(seq "$count"); do
  "${advise[@]}" --variant "$rank" -o "$output" >/dev/null
  "${build[@]}"
  "$@"
done
