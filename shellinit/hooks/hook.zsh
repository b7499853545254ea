typeset -g _cuenv_shell=zsh
zmodload -F zsh/system b:sysread

# Builtins only: with an unchanged key, no process starts.
_cuenv_hook() {
  emulate -L zsh
  local _cuenv_dir=. _cuenv_file _cuenv_text _cuenv_files _cuenv_seen
  # Climbing by ".." follows the real directories, whatever links $PWD holds.
  while
    for _cuenv_file in $_cuenv_dir/@PROJECT_FILE@ $_cuenv_dir/@VERSION_FILE@; do
      if [[ -f $_cuenv_file && -r $_cuenv_file ]] && sysread -s 65537 _cuenv_text <$_cuenv_file; then
        _cuenv_files+="${_cuenv_file:t}=$_cuenv_text|"
        # A lock's versions stand at its top.
        _cuenv_file=$_cuenv_dir/@LOCK_FILE@
        [[ -f $_cuenv_file && -r $_cuenv_file ]] && sysread -s 2048 _cuenv_text <$_cuenv_file && _cuenv_files+="$_cuenv_text|"
      fi
    done
    [[ ! $_cuenv_dir -ef / && -d $_cuenv_dir/.. ]]
  do _cuenv_dir+=/..; done
  [[ -e $_cuenv_generation ]] && _cuenv_seen=g
  [[ -e $_cuenv_watch ]] && _cuenv_seen+=w
  [[ $_cuenv_key == "$_cuenv_files$_cuenv_seen|@INPUTS@" ]] || _cuenv_switch ${1:-announce} $ZSH_SUBSHELL
}

# First in line, so that prompt themes see the new CUENV_PROMPT.
() {
  emulate -L zsh
  typeset -ga precmd_functions chpwd_functions
  precmd_functions=(_cuenv_hook ${precmd_functions:#_cuenv_hook})
  chpwd_functions=(_cuenv_hook ${chpwd_functions:#_cuenv_hook})
}
_cuenv_hook quiet
