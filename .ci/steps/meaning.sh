#!/usr/bin/env bash
# The tests that need the real embedding model. The first run downloads it (223 MB) into the
# Hugging Face cache. Unoptimised, the encoder is far too slow, so this is a release build.
set -euo pipefail
cd "$(dirname "$0")/../.."

cargo clippy --locked --features model-tests --test it -- -D warnings
cargo test --locked --release --features model-tests --test it -- search::model::
