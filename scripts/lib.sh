# shellcheck shell=bash
# Shared by the scripts here and by .ci/run.

scripts=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
tools=${EFFORT_TEST_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/effort-test}
mkdir -p "$tools/bin"
tools=$(cd "$tools" && pwd)
export EFFORT_TEST_TOOLS=$tools

have() { command -v "$1" >/dev/null; }

# need COMMAND WHO fails with a message when a command is missing.
need() {
  have "$1" && return
  echo "$2 needs $1; install $1 and run this again" >&2
  return 1
}

# from_conda PACKAGE COMMAND installs one conda-forge package into $tools/bin.
from_conda() {
  have micromamba && "$scripts/install-tools" <(echo "conda $1 $2")
}

# ensure_tmux uses the system's package manager only as root, which is the case in a CI container.
ensure_tmux() {
  if have tmux || [ -x "$tools/bin/tmux" ] || from_conda tmux tmux; then
    return
  fi
  if [ "$(id -u)" = 0 ] && have apt-get; then
    apt-get update -qq && apt-get install -qq --yes tmux
  fi
  need tmux "The terminal tests' harness"
}

# ensure_chromium, like ensure_tmux, installs a system package only as root.
ensure_chromium() {
  if ! have chromium && [ "$(id -u)" = 0 ] && have apt-get; then
    apt-get update -qq && apt-get install -qq --yes --no-install-recommends chromium fonts-dejavu-core
  fi
  need chromium "The dashboard's browser test"
}
