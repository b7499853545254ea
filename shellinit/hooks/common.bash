# shellcheck shell=bash
_cuenv_program=@PROGRAM@
_cuenv_key='' _cuenv_told='' _cuenv_generation='' _cuenv_watch=''

case ":${PATH-}:" in
*:@SHIM_DIR@:*) ;;
*) export PATH=@SHIM_DIR@"${PATH:+:$PATH}" ;;
esac

# A function, because `use --shell` has to change this very shell.
function cuenv {
  local _cuenv_script _cuenv_status=0
  if [[ ${1-} == use && " $* " == *" --shell "* ]]; then
    _cuenv_script=$(_CUENV_SHELL=${_cuenv_shell-} @PROGRAM@ "$@") || _cuenv_status=$?
    eval "$_cuenv_script"
  else
    _CUENV_HOOKED=1 @PROGRAM@ "$@" || _cuenv_status=$?
  fi
  [[ -z ${_cuenv_program-} ]] || _cuenv_hook quiet
  return "$_cuenv_status"
}

# Runs cuenv once, given the mode and the depth of subshells. A failure is not
# retried until the key changes, but Ctrl-C is.
_cuenv_switch() {
  local _cuenv_mode=$1 _cuenv_script _cuenv_status=0
  [[ $- == *i* && $2 == 0 ]] || _cuenv_mode=quiet
  _cuenv_script=$(exec "$_cuenv_program" hook "${_cuenv_shell-}" "$_cuenv_mode" "$_cuenv_told") || _cuenv_status=$?
  if [[ $_cuenv_status == 0 ]]; then eval "$_cuenv_script"; fi
  if [[ $_cuenv_status -lt 128 ]]; then _cuenv_key="${_cuenv_files-}${_cuenv_seen-}|@INPUTS@"; fi
}

