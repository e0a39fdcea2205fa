#!/usr/bin/env bash
# Stands in for cargo in the Dockerfile's first stage. It checks the call and the context, and
# installs the binary /opt/munin in place of compiling one.
set -euo pipefail

[[ $* =~ ^install\ --locked\ --path\ \.\ --root\ ([^ ]+) ]]
[[ $* == *" --profile release" ]]
[[ -f Cargo.lock && -f src/main.rs && ! -e .git && ! -e tests ]]
install -D /opt/munin "${BASH_REMATCH[1]}/bin/munin"
