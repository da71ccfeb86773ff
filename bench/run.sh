#!/usr/bin/env bash
# Installs what the benchmarks need, then runs them with no network but loopback. Needs Linux.
set -euo pipefail
cd "$(dirname "$0")/.."

[ -d pinned/peers/node_modules ] || npm install --no-save --prefix pinned/peers --ignore-scripts --loglevel=error
for folder in pinned/*/; do
  case $folder in */host-types/ | */import-rules/) continue ;; esac
  [ -d "$folder/node_modules" ] || npm install --no-save --prefix "$folder" --ignore-scripts=false --loglevel=error
done
exec unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' - \
  node_modules/.bin/vitest run --config bench/vitest.config.ts "$@"
