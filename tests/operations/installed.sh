#!/usr/bin/env bash
# The `munin` on the PATH serves pages, help and MCP from an empty folder. It takes a fixed port,
# so run it through .ci/isolated.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
cd "$HOME"
# shellcheck source=tests/operations/visit.sh
source "$root/tests/operations/visit.sh"
set_up

# The server cannot see the checkout, so whatever it serves is compiled in.
# shellcheck disable=SC2016
start munin unshare --mount sh -c 'mount -t tmpfs none "$0" && exec munin' "$root"
await http://127.0.0.1:8420/readyz
expect 'the health check' '^ready$' "$(munin health)"
visit http://127.0.0.1:8420
