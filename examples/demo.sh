#!/usr/bin/env bash
# Installs cuenv into a scratch HOME, and walks this shell between the two example projects.
set -euo pipefail

examples=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Go keeps its caches and settings, and conda its mirrors; nothing else of the real home is used.
GOPATH=$(go env GOPATH) GOCACHE=$(go env GOCACHE) GOENV=$(go env GOENV)
export GOPATH GOCACHE GOENV
if [ -f ~/.condarc ]; then cp ~/.condarc "$scratch"; fi
unset CUENV_ROOT CUENV_CACHE CUENV_SHIM_DIR CUENV_CUDA CUENV_GCC XDG_DATA_HOME XDG_CACHE_HOME XDG_CONFIG_HOME
export HOME=$scratch CUENV_SOURCE=conda-forge
cp -R "$examples" ~/src

type_in() {
  printf '\n$ %s\n' "$1"
  eval "$1"
}

echo '$ ./install.sh'
SHELL=bash "$examples/../install.sh"
# shellcheck disable=SC1090
. ~/.bashrc

type_in 'cd ~/src/saxpy'
type_in 'cuenv install'
type_in 'cd ../reduce'
type_in 'cuenv install'
type_in 'cuenv list'
type_in 'cd ../saxpy && nvcc saxpy.cu -o saxpy && ./saxpy'
type_in 'cd ../reduce && nvcc reduce.cu -o reduce && ./reduce'
type_in 'cd && cuenv current'
