#!/usr/bin/env bash
# Sourced by the other scripts: makes .venv with robot_sim in it, and activates it.
# The argument is the extras to install, such as "[dev]". Set PYTHON to choose the interpreter.
set -euo pipefail

root="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
extras="${1:-}"

if [ ! -x "$root/.venv/bin/pip" ]; then
  # pygame has no wheel for a later Python, so only PYTHON can choose one.
  suits='import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))'
  python="${PYTHON:-}"
  for candidate in python3 python3.13 python3.12 python3.11; do
    if [ -z "$python" ] && "$candidate" -c "$suits" 2>/dev/null; then
      python="$candidate"
    fi
  done
  if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    echo "robot_sim needs Python 3.11, 3.12 or 3.13. Install one, or set PYTHON to its path." >&2
    exit 1
  fi
  "$python" -m venv "$root/.venv"
fi

installed="$root/.venv/installed$extras.toml"
if ! cmp -s "$root/pyproject.toml" "$installed"; then
  echo "Installing robot_sim and its dependencies into .venv."
  (
    cd "$root"
    pip=(.venv/bin/python -m pip install --quiet --disable-pip-version-check)
    # uv is ten times as fast, but does not read pip's settings for mirrors and proxies.
    if ! { { [ -x .venv/bin/uv ] || "${pip[@]}" uv; } &&
      .venv/bin/uv pip install --quiet --python .venv/bin/python -e ".$extras"; }; then
      echo "uv could not install them. Trying pip, which takes a few minutes."
      "${pip[@]}" -e ".$extras"
    fi
  )
  cp "$root/pyproject.toml" "$installed"
fi
export PATH="$root/.venv/bin:$PATH"
