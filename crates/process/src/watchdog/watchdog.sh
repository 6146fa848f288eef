#!/bin/sh
# Read from a pipe, which then brings a function `leftoverN` for each thing to clear away. Each
# calls one of the functions below. The pipe ends when parity does, however it ends.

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

supervisor() { kill -s 0 "$1" && alive=yes; }

removal() { [ "$phase" != removal ] || "$@"; }

folder() {
  [ "$phase" = folder ] || return
  rm -rf -- "$1" || { chmod -R u+rwx -- "$1" && rm -rf -- "$1"; }
}

# Fails if no process was left.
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
