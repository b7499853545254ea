# shellcheck shell=bash disable=SC2154 # common.bash, which goes before this, sets them.
_cuenv_shell=bash

# Builtins only: with an unchanged key, no process starts. bash copies a function's
# body at each call and locals cost time too, so this one is short and has none.
_cuenv_hook() {
  _cuenv_dir=. _cuenv_files='' _cuenv_seen=''
  # Climbing by ".." follows the real directories, whatever links $PWD holds.
  while
    [[ -f $_cuenv_dir/@PROJECT_FILE@ ]] && _cuenv_read @PROJECT_FILE@
    [[ -f $_cuenv_dir/@VERSION_FILE@ ]] && _cuenv_read @VERSION_FILE@
    [[ ! $_cuenv_dir -ef / && ${#_cuenv_dir} != 769 ]] # 256 levels, for a root that is out of reach
  do _cuenv_dir+=/..; done
  [[ -e $_cuenv_generation ]] && _cuenv_seen=g
  [[ -e $_cuenv_watch ]] && _cuenv_seen+=w
  [[ $_cuenv_key == "$_cuenv_files$_cuenv_seen|@INPUTS@" ]] || _cuenv_switch "$1" "$BASH_SUBSHELL"
}

_cuenv_read() {
  [[ -r $_cuenv_dir/$1 ]] || return 0
  # read succeeds only if it stopped early, at a NUL or the limit; then the place stands in.
  IFS= read -r -d '' -n 65537 _cuenv_text <"$_cuenv_dir/$1" && _cuenv_text+=$PWD
  _cuenv_files+="$1=$_cuenv_text|"
  # A lock's versions stand before its first package.
  [[ -f $_cuenv_dir/@LOCK_FILE@ && -r $_cuenv_dir/@LOCK_FILE@ ]] || return 0
  IFS= read -r -d '{' -n 4096 _cuenv_text <"$_cuenv_dir/@LOCK_FILE@" || :
  _cuenv_files+="$_cuenv_text|"
}

_cuenv_prompt() {
  local _cuenv_status=$?
  # The rest of the rc file may have defined a cd of its own.
  [[ -n $_cuenv_prompted ]] || { _cuenv_prompted=1 && _cuenv_wrap_all; }
  _cuenv_hook announce
  return "$_cuenv_status"
}

# Makes cd, pushd or popd run the hook. The user's function of that name lives on under a fresh one.
_cuenv_wrap() {
  local inner="builtin $1" body
  if declare -F "$1" >/dev/null; then
    body=$(declare -fp "$1")
    [[ $body != *_cuenv_hook* ]] || return 0
    inner=_cuenv_user_$1_$((++_cuenv_wraps))
    # An exported function's copy is exported with it.
    [[ $body != *"declare -fx $1" ]] || body="${body%"$1"}$inner"
    eval "function $inner${body#"$1"}"
  fi
  eval "function $1 { $inner \"\$@\" || return; [[ -z \${_cuenv_program-} ]] || _cuenv_hook announce; }"
}

_cuenv_wrap_all() {
  _cuenv_wrap cd
  _cuenv_wrap pushd
  _cuenv_wrap popd
}

_cuenv_prompted='' _cuenv_wraps=${_cuenv_wraps:-0}
_cuenv_wrap_all

# Assigning to element 0 suits a string and an array. "&& :" hands on $? without
# tripping set -e or an ERR trap, and a child that inherits only the variable runs nothing.
if [[ ${PROMPT_COMMAND[*]-} != *_cuenv_prompt* ]]; then
  # shellcheck disable=SC2016
  PROMPT_COMMAND='${_cuenv_program:+_cuenv_prompt} && :'${PROMPT_COMMAND:+$'\n'$PROMPT_COMMAND}
fi
_cuenv_hook quiet
