#!/usr/bin/env bash
# Installs what the benchmarks need, then runs them with no network but loopback. Needs Linux.
set -euo pipefail
cd "$(dirname "$0")/.."

[ -d pinned/peers/node_modules ] || npm ci --prefix pinned/peers --ignore-scripts --loglevel=error
for name in opencode-1 opencode-2 codex claude language-servers; do
  [ -d "pinned/$name/node_modules" ] || npm ci --prefix "pinned/$name" --ignore-scripts=false --loglevel=error
done
exec unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' - \
  node_modules/.bin/vitest run --config bench/vitest.config.ts "$@"
