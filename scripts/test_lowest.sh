#!/usr/bin/env bash
# Runs tests with the lowest versions that pyproject.toml allows: those given as arguments, or else
# a share that goes through every dependency. It reuses the kernels that scripts/test.sh compiled.
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh" "[dev]"
cd "$root"
unset PYTHONDONTWRITEBYTECODE

lowest="$(mktemp -d)"
trap 'rm -rf "$lowest"' EXIT
uv venv --quiet --python .venv/bin/python "$lowest"
uv pip install --quiet --python "$lowest" --resolution lowest-direct -e ".[cluster,frames,optimize]" \
  "hypothesis>=6.100" "pytest>=8" "pytest-timeout>=2.3" "pytest-xdist>=3.6"

share=(
  tests/evaluation                                           # collect, eval, Dask, Gymnasium, typer
  tests/datasets/test_statistics.py tests/runtime/test_telemetry.py                       # pyarrow
  tests/render/test_video.py tests/render/test_lens.py                               # PyAV, OpenCV
  tests/mjcf/test_fields.py tests/mjcf/test_model.py tests/trials/test_model.py          # pydantic
  tests/distributions tests/planning/test_{mppi,through_controllers,occupancy}.py           # SciPy
  tests/orbit/test_frames.py                                                              # Astropy
  tests/core/test_state.py tests/sensors/test_ranging.py tests/orbit/test_sensors.py        # NumPy
  tests/trials/test_optimize.py                                                            # Optuna
  tests/teleop/test_gamepad.py                                                             # pygame
  tests/loading/test_meshes.py tests/loading/test_urdf_models.py  # trimesh, pycollada, Pillow, xacro
  tests/test_public_api.py                                      # every import, a served simulator
)
"$lowest/bin/python" -m pytest --all --quiet --numprocesses auto --maxprocesses 4 "${@:-${share[@]}}"
