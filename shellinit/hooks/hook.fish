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
        set -g _cuenv_candidates
        set -l dir ''
        for part in (builtin pwd -P 2>/dev/null | string split /)
            set dir "$dir$part/"
            set -a _cuenv_candidates "$dir"@PROJECT_FILE@ "$dir"@VERSION_FILE@
        end
    end
    set -l files
    for file in $_cuenv_candidates
        if test -f $file; and test -r $file
            read -l -z -n 65537 text <$file
            set -a files $file $text
        end
    end
    set -l seen ''
    test -r $_cuenv_generation; and read seen <$_cuenv_generation
    test -e $_cuenv_watch; and set seen "$seen+"
    test "$_cuenv_key" = "$files|$seen|@INPUTS@"; and return 0

    set -l mode quiet
    test "$argv[1]" != quiet; and status is-interactive; and set mode announce
    @PROGRAM@ hook fish $mode $_cuenv_told | source
    # A failure is not retried until the key changes, but Ctrl-C is.
    test $pipestatus[1] -lt 128; and set -g _cuenv_key "$files|$_cuenv_seen|@INPUTS@"
    return 0
end

_cuenv_hook quiet
