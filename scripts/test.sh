#!/usr/bin/env bash
# The lints, then all tests. `./run test` builds first and then calls this.
set -euo pipefail
cd "$(dirname "$0")/.."
# r2r takes minutes to build, so all that needs it shares the profile of the programs.
with_ros=(--locked --profile "$CLEARWAY_PROFILE" --features ros)
set -x

cargo fmt --all --check
# Macros declare the modules of route finders and local planners, which hides them from cargo fmt.
rustfmt --check --edition 2024 src/{route,control}/*.rs src/control/*/mod.rs
shellcheck --external-sources run .ci/run scripts/*.sh
ruff check --no-cache
ruff format --no-cache --check
mypy scripts/*.py scripts/sim scripts/soak
mypy --scripts-are-modules launch/*.py launch/nav2_setup
cargo clippy --locked --workspace --all-targets -- -D warnings
cargo clippy "${with_ros[@]}" --all-targets -- -D warnings
RUSTDOCFLAGS="-D warnings" cargo doc --locked --no-deps --lib
cargo check --locked --no-default-features

cargo test --locked --workspace
python -m pytest
