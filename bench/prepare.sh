#!/usr/bin/env bash
# Fills a scratch home with two projects, to which cuenv and each of its peers give the same environment.
set -euo pipefail

store=~/.local/share/cuenv
for project in a:12.4 b:13.0; do
  name=${project%:*}
  mkdir -p ~/"$name"/{src,1/2/3/4/5/6/7/8/9/10/src} ~/modules/cuda ~/envs/"$name"/{conda-meta,etc/conda/activate.d}
  cd ~/"$name"
  cuenv install "${project#*:}" --profile minimal
  cuenv use "${project#*:}"
  cuenv env | grep -v _CUENV_JOURNAL >.envrc
  direnv allow
  cuenv env --format modulefile >~/modules/cuda/"$name"
  cp .envrc ~/envs/"$name"/etc/conda/activate.d/cuda.sh
  cuenv env --format fish | grep -v _CUENV_JOURNAL >~/envs/"$name"/etc/conda/activate.d/cuda.fish
  {
    echo '[env]'
    cuenv exec -- printenv CUDA_HOME | sed 's|.*|_.path = "&/bin"|'
    cuenv env --format dotenv | grep -v ^PATH= | tr -d "'" | sed 's/=\(.*\)/ = "\1"/'
  } >mise.toml
done

# The shims' target does nothing, so that its own time hides none of theirs.
cd ~/a
home=$(cuenv exec -- printenv CUDA_HOME)
cp /bin/true "$home/bin/nvprune"
cuenv install
ln -s "$home/bin/nvprune" ~/nothing
mkdir -p ~/.pyenv/versions/1/bin ~/linked/bin
cp /bin/true ~/.pyenv/versions/1/bin/nvprune
cp /bin/true ~/linked/bin/nvprune
echo 1 >.python-version
pyenv rehash
mise link node@1.0.0 ~/linked
echo 'node 1.0.0' >~/.tool-versions
mise reshim

# A crowded store: the same two toolkits among 198 more, and a thousand projects that it has served.
cp -al "$store" ~/crowded
export CUENV_ROOT=~/crowded
for n in $(seq 198); do
  mkdir -p "$CUENV_ROOT/versions/cuda/$((n % 8 + 4)).$((n / 8)).0"
done
for n in $(seq 998); do
  mkdir -p ~/projects/"$n"
  cd ~/projects/"$n"
  echo 12.4 >.cuda-version
  cuenv env >/dev/null
done
[ "$(find "$CUENV_ROOT/projects" -type f | wc -l)" = 1000 ]
