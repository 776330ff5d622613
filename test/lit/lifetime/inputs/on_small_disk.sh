#!/usr/bin/env bash
# on_small_disk.sh OPTIONS FOLDER COMMAND...
# Runs COMMAND where FOLDER is a tmpfs with those options, and then lists what is left in it. Unlike
# permissions, a full or read-only file system binds root too. No other process sees the mount.
set -eu
mkdir -p "$2"
# shellcheck disable=SC2016  # the inner shell expands them
exec unshare --map-root-user --mount sh -c \
  'mount -t tmpfs -o "$0" none "$1" && folder=$1 && shift && "$@" && echo "left: $(find "$folder" -type f | wc -l)"' "$@"
