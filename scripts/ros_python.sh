#!/usr/bin/env bash
# Runs the Python of scripts/make_ros_env.sh with these arguments, where ROS can reach nothing but
# itself: in a network namespace that has only loopback, and with shared memory of its own.
set -euo pipefail
root="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
python="${ROBOT_SIM_ROS_ENV:-$root/.venv-ros}/bin/python"
if [ ! -f "${python%/bin/python}/recipe" ]; then
  echo "needs the ROS environment that scripts/make_ros_env.sh makes" >&2
  exit 1
fi
export PATH="$PATH:/usr/sbin:/sbin" PYTHONPATH="$root"
export ROS_AUTOMATIC_DISCOVERY_RANGE=SYSTEM_DEFAULT RMW_IMPLEMENTATION=rmw_fastrtps_cpp
export FASTDDS_DEFAULT_PROFILES_FILE="$root/tests/bridges/loopback.xml"
export FASTRTPS_DEFAULT_PROFILES_FILE="$FASTDDS_DEFAULT_PROFILES_FILE"  # its name in Jazzy
exec unshare --map-root-user --net --mount bash -ec '
  ip link set lo multicast on up
  mount -t tmpfs ros /dev/shm
  export ROS_HOME=/dev/shm/ros TMPDIR=/dev/shm
  exec "$@"' ros "$python" "$@"
