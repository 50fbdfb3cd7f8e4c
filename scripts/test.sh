#!/usr/bin/env bash
# Sets everything up and runs the tests, passing any arguments on to pytest.
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh" "[dev]"
cd "$root"
unset PYTHONDONTWRITEBYTECODE  # the tests start hundreds of interpreters
exec python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal "$@"
