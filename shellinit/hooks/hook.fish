if not builtin -q path
    echo 'cuenv: the hook needs fish 3.5 or later; until then use `cuenv env --format fish | source`' >&2
    exit 1
end

set -g _cuenv_key ''
set -g _cuenv_told ''
set -g _cuenv_generation ''
set -g _cuenv_watch ''
set -g _cuenv_pwd ''

contains -- @SHIM_DIR@ $PATH; or set -gx PATH @SHIM_DIR@ $PATH

# A function, because `use --shell` has to change this very shell.
function cuenv
    if test "$argv[1]" = use; and contains -- --shell $argv
        _CUENV_SHELL=fish @PROGRAM@ $argv | source
    else
        _CUENV_HOOKED=1 @PROGRAM@ $argv
    end
    set -l result $pipestatus[1]
    _cuenv_hook quiet
    return $result
end

# Builtins only: with an unchanged key, no process starts.
function _cuenv_hook --on-event fish_prompt --on-variable PWD
    if test "$_cuenv_pwd" != "$PWD"
        set -g _cuenv_pwd $PWD
        builtin pwd -P 2>/dev/null | read -l -a -d / parts
        set -l dirs /
        for part in $parts[2..]
            set -a dirs $dirs[-1]$part/
        end
        set -g _cuenv_candidates $dirs{@PROJECT_FILE@,@VERSION_FILE@,@LOCK_FILE@}
    end
    path filter -f -r $_cuenv_candidates | read -l -z -a -d \n files
    for file in $files[..-2]
        read -l -z -n 65537 text <$file
        set -a files $text
    end
    test "$_cuenv_key" = "$files|@INPUTS@" $_cuenv_unchanged; and return 0

    set -l mode quiet
    test "$argv[1]" != quiet; and status is-interactive; and set mode announce
    @PROGRAM@ hook fish $mode $_cuenv_told | source
    # A failure is not retried until the key changes, but Ctrl-C is.
    test $pipestatus[1] -lt 128; and set -g _cuenv_key "$files|@INPUTS@"
    # Each statement costs in fish, so the watched paths join the one test above.
    set -g _cuenv_unchanged -a ! -e $_cuenv_generation -a ! -e $_cuenv_watch
    string match -q '*w' "$_cuenv_seen"; and set -e _cuenv_unchanged[6]
    string match -q 'g*' "$_cuenv_seen"; and set -e _cuenv_unchanged[2]
    return 0
end

_cuenv_hook quiet
