#!/usr/bin/env bash
# Sets everything up and builds the manual as a site in dist/manual. Any warning fails the build.
# `scripts/docs.sh serve` shows the site on this machine instead, and rebuilds it when a page changes.
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh" "[docs]"
export NO_MKDOCS_2_WARNING=1  # the theme's notice about its successor, which is not about our pages
exec mkdocs "${1:-build}" --config-file "$root/scripts/manual/mkdocs.yml" "${@:2}"
