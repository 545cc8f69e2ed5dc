#!/bin/sh
# Runs the Python tests from one wheel, twice: on the lowest versions that pyproject.toml allows,
# and on the newest Python and libraries. Any arguments go to pytest. It needs Rust and micromamba.
set -eu
cd "$(dirname "$0")/.."
work=$PWD/target/versions
unset PYTHONPATH PYO3_PYTHON

# The environments are kept, so that a second run installs only what has changed.
make_environment() {
    name=$1
    shift
    [ -x "$work/$name/bin/python" ] ||
        micromamba create --yes --quiet --prefix "$work/$name" --channel conda-forge "$@"
}
make_environment lowest python=3.11 uv
make_environment newest python
uv=$work/lowest/bin/uv

# The floors are resolved apart from the test tools, which have none and would be ancient.
"$uv" pip compile --quiet --python "$work/lowest" --resolution lowest-direct --only-binary :all: \
    --all-extras pyproject.toml >"$work/resolved.txt"
# Only the libraries that shapekin itself names are held at their floors.
"$uv" pip compile --quiet --python "$work/lowest" --no-deps --no-header --no-annotate \
    --constraints "$work/resolved.txt" --all-extras pyproject.toml >"$work/floors.txt"
cat "$work/floors.txt"
"$uv" pip install --quiet --python "$work/lowest" --requirements "$work/floors.txt" \
    --all-extras --requirements pyproject.toml --group test
"$uv" pip install --quiet --python "$work/newest" --upgrade --only-binary :all: \
    --all-extras --requirements pyproject.toml --group test

rm -rf "$work/wheel"
"$uv" tool run --quiet --python "$work/lowest" maturin build --release --locked \
    --interpreter "$work/lowest/bin/python" --out "$work/wheel"

# The two runs share nothing, so they go side by side. Each log is shown when both have ended.
# A test that hangs ends its run after five minutes, with the stack of every thread.
run_tests() {
    name=$1
    shift
    "$uv" pip install --quiet --python "$work/$name" --no-deps --reinstall "$work"/wheel/*.whl &&
        PATH="$work/$name/bin:$PATH" python -m pytest -p no:cacheprovider \
            -o faulthandler_timeout=300 -o faulthandler_exit_on_timeout=true \
            --basetemp "$work/$name-files" "$@" >"$work/$name.log" 2>&1
}
status=0
run_tests lowest "$@" &
lowest_run=$!
run_tests newest "$@" || status=1
wait "$lowest_run" || status=1
cat "$work/lowest.log" "$work/newest.log"
exit "$status"
