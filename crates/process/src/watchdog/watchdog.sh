#!/bin/sh
# Read from a pipe, which then brings a function `leftoverN` for each thing to clear away. Each
# calls `group`, `process`, `removal` or `folder`. The pipe ends when parity does, however it ends.

set +eu
slots=0
phase=

send() {
  case $phase in
    TERM | KILL) kill -s "$phase" -- "$1" && alive=yes ;;
  esac
}

group() { send "-$1"; }

process() { send "$1"; }

removal() { [ "$phase" != removal ] || "$@"; }

folder() {
  # An empty path would be the start of every marker.
  [ -n "$1" ] || return
  case $phase in
    TERM | KILL)
      # To grep, a line break would make two patterns, and each would match too much.
      [ "$(printf '%s\n' "$1" | wc -l)" -eq 1 ] || return
      # shellcheck disable=SC2013 # These paths hold no space.
      for file in $(LC_ALL=C grep -lsF "PARITY_STATE=$1/" /proc/[0-9]*/environ); do
        file=${file#/proc/}
        send "${file%/environ}"
      done
      ;;
    folder) rm -rf -- "$1" || { chmod -R u+rwx -- "$1" && rm -rf -- "$1"; } ;;
  esac
}

# Fails if it signalled nothing.
pass() {
  phase=$1 alive='' slot=0
  while [ "$slot" -lt "$slots" ]; do
    "leftover$slot"
    slot=$((slot + 1))
  done
  [ -n "$alive" ]
}

clear_away() {
  if pass TERM; then
    sleep 0.5
    # A process may fork while it is being killed, and a zombie may never go.
    for _ in 1 2 3 4 5; do
      pass KILL || break
      sleep 0.1
    done
  fi
  pass removal
  pass folder
}

trap clear_away EXIT
