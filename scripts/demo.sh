#!/usr/bin/env bash
# Sets everything up and runs `robot-sim demo`, with any arguments given here.
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh" ""
exec robot-sim demo "$@"
