#!/bin/sh
# A launcher starts this in place of the server. It notes how, and waits until its input ends.

if [ "$1" = -c ]; then
  # As npm's script shell, it is also given the install scripts of packages.
  unset npm_config_script_shell
  [ "${npm_lifecycle_event-}" = npx ] || exec sh "$@"
  shift
fi
notes=${0%/*}
printf '%s\0' "$@" >"$notes/command"
printf '%s\0' "$PWD" >"$notes/cwd"
env -0 >"$notes/env" || exit
: >"$notes/done"
exec cat
