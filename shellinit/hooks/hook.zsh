typeset -g _cuenv_shell=zsh
zmodload -F zsh/system b:sysread

# Builtins only: with an unchanged key, no process starts.
_cuenv_hook() {
  emulate -L zsh
  local _cuenv_dir=. _cuenv_file _cuenv_text _cuenv_files
  # Climbing by ".." follows the real directories, whatever links $PWD holds.
  while
    for _cuenv_file in $_cuenv_dir/@PROJECT_FILE@ $_cuenv_dir/@VERSION_FILE@; do
      if [[ -f $_cuenv_file && -r $_cuenv_file ]] && sysread -s 65537 _cuenv_text <$_cuenv_file; then
        _cuenv_files+="${_cuenv_file:t}=$_cuenv_text|"
      fi
    done
    [[ ! $_cuenv_dir -ef / && -d $_cuenv_dir/.. ]]
  do _cuenv_dir+=/..; done
  _cuenv_text=
  [[ ! -r $_cuenv_generation ]] || _cuenv_text=$(<$_cuenv_generation)
  [[ ! -e $_cuenv_watch ]] || _cuenv_text+=+
  [[ $_cuenv_key != "$_cuenv_files$_cuenv_text|@INPUTS@" ]] || return 0

  local _cuenv_mode=${1:-announce}
  [[ -o interactive && $ZSH_SUBSHELL == 0 ]] || _cuenv_mode=quiet
  _cuenv_switch $_cuenv_mode || return 0
  _cuenv_key="$_cuenv_files${_cuenv_seen-}|@INPUTS@"
}

# First in line, so that prompt themes see the new CUENV_PROMPT.
() {
  emulate -L zsh
  typeset -ga precmd_functions chpwd_functions
  precmd_functions=(_cuenv_hook ${precmd_functions:#_cuenv_hook})
  chpwd_functions=(_cuenv_hook ${chpwd_functions:#_cuenv_hook})
}
_cuenv_hook quiet
