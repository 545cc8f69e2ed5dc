#!/bin/sh
# Runs the Rust tests for aarch64 under QEMU, and checks that NEON gives the same results as every
# vector level of this x86-64 machine. It needs micromamba, qemu-aarch64 and aarch64-linux-gnu-gcc.
set -eu
cd "$(dirname "$0")/.."
work=$PWD/target/arm
arm=aarch64-unknown-linux-gnu
# The compiler and the library for Arm must be of one version, which conda does not see to.
version=1.94.0
rust=$work/rust-$version

[ -x "$rust/bin/cargo" ] ||
    micromamba create --yes --quiet --prefix "$rust" --channel conda-forge \
        "rust=$version" "rust-std-$arm=$version"
libraries=$(dirname "$(aarch64-linux-gnu-gcc -print-file-name=libc.so.6)")

export PATH="$rust/bin:$PATH"
export CARGO_TARGET_DIR="$work/build"
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=qemu-aarch64
export QEMU_LD_PREFIX="$libraries/.."

# The bindings have no tests of their own, and would need a Python for Arm.
cargo test --locked --target "$arm" --workspace --exclude shapekin-bindings

digest() {
    cargo run --quiet --locked --profile test --package shapekin-index --example digest "$@"
}
# The example fails unless the level that it is given is the one that runs.
SHAPEKIN_SIMD=neon digest --target "$arm" -- neon >"$work/neon.txt"
cat "$work/neon.txt"
levels=$(digest)
for level in $levels; do
    SHAPEKIN_SIMD=$level digest -- "$level" >"$work/$level.txt"
    diff "$work/neon.txt" "$work/$level.txt"
    echo "$level gives the same results as neon."
done
