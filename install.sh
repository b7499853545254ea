#!/bin/sh
# Builds cuenv, puts it in your home and hooks it into your shell. It needs Go, and no root.
set -eu

usage() {
  cat <<'END'
usage: install.sh [--no-rc] [--shell bash|zsh|fish] [GIT_URL]

Builds cuenv from this checkout, or from GIT_URL, into ~/bin (or $CUENV_SHIM_DIR).
  --no-rc        leave the shell's rc file alone
  --shell NAME   the shell to hook into; by default your login shell
END
}

fail() {
  printf 'install.sh: %s\nhint: %s\n' "$1" "$2" >&2
  exit "${3:-1}"
}

shell=${SHELL:-bash} edit_rc=yes url=
while [ $# -gt 0 ]; do
  case $1 in
  --no-rc) edit_rc=no ;;
  --shell)
    [ $# -gt 1 ] || fail '--shell needs a name' 'see install.sh --help' 2
    shell=$2
    shift
    ;;
  -h | --help) usage && exit ;;
  -*) fail "unknown option $1" 'see install.sh --help' 2 ;;
  *) url=$1 ;;
  esac
  shift
done
shell=${shell##*/}

command -v go >/dev/null || fail 'Go is not on PATH' 'unpack Go 1.26 or later anywhere in your home, and add its bin to PATH'

bin=${CUENV_SHIM_DIR:-$HOME/bin}
case $bin in /*) ;; *) fail "CUENV_SHIM_DIR is not an absolute path: $bin" 'start it with /' ;; esac
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' HUP INT TERM

if [ -n "$url" ]; then
  source=$work/source
  git clone --quiet -- "$url" "$source" || fail "cannot clone $url" 'check the address, and that git is installed'
else
  source=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
fi
[ -f "$source/cmd/cuenv/main.go" ] || fail "${url:-$source} does not hold cuenv's source" 'run install.sh from a checkout, or give it a git URL'

version=$(git -C "$source" describe --tags --always --dirty 2>/dev/null) || version=
CGO_ENABLED=0 go build -C "$source" -trimpath -buildvcs=false -ldflags "-s -w -X cuenv/cmd.version=$version" -o "$work/cuenv" ./cmd/cuenv

if cmp -s "$work/cuenv" "$bin/cuenv"; then
  echo "$bin/cuenv is up to date" >&2
else
  # By rename, because shims may be running the old one.
  mkdir -p "$bin"
  cp "$work/cuenv" "$bin/.cuenv.new"
  mv -f "$bin/.cuenv.new" "$bin/cuenv"
  echo "installed $bin/cuenv" >&2
fi

if [ "$edit_rc" = no ]; then
  echo "to switch on cd, see: $bin/cuenv init --help" >&2
elif "$bin/cuenv" init "$shell" >/dev/null; then
  "$bin/cuenv" init "$shell" --write
else
  echo "no rc file was changed; with $bin on PATH, the shims and cuenv exec work in any shell" >&2
fi
