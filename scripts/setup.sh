#!/usr/bin/env bash
# Sourced by the other scripts: makes .venv with robot_sim in it, and activates it.
# The argument is the extras to install, such as "[dev]". Set PYTHON to choose the interpreter.
set -euo pipefail

root="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
extras="${1:-}"

if [ ! -x "$root/.venv/bin/pip" ]; then
  for python in "${PYTHON:-python3}" python3.13 python3.12 python3.11 ""; do
    if [ -z "$python" ]; then
      echo "robot_sim needs Python 3.11 or newer. Install it, or set PYTHON to its path." >&2
      exit 1
    fi
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
  done
  "$python" -m venv "$root/.venv"
fi

installed="$root/.venv/installed$extras.toml"
if ! cmp -s "$root/pyproject.toml" "$installed"; then
  echo "Installing robot_sim and its dependencies into .venv; this takes a minute or two."
  (cd "$root" && .venv/bin/python -m pip install --quiet --disable-pip-version-check -e ".$extras")
  cp "$root/pyproject.toml" "$installed"
fi
export PATH="$root/.venv/bin:$PATH"
