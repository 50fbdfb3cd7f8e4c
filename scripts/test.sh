#!/usr/bin/env bash
# Sets everything up and runs the quick tests, or with --all every test. Arguments go to pytest.
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh" "[dev]"
cd "$root"
unset PYTHONDONTWRITEBYTECODE  # the tests start hundreds of interpreters
# One more than there are cores, since many tests wait for a simulator that runs in real time.
workers="$(($(getconf _NPROCESSORS_ONLN) + 1))"
exec python -m pytest --numprocesses "$workers" --maxprocesses 4 --dist worksteal "$@"
