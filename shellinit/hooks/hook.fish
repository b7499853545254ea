if not builtin -q path
    echo 'cuenv: the hook needs fish 3.5 or later; until then use `cuenv env --format fish | source`' >&2
    exit 1
end

set -g _cuenv_key ''
set -g _cuenv_told ''
set -g _cuenv_generation ''
set -g _cuenv_pwd ''
# Before fish 3.6, test cannot compare files.
set -g _cuenv_abilities
test / -ef / 2>/dev/null; and set -g _cuenv_abilities watches

contains -- @SHIM_DIR@ $PATH; or set -gx PATH @SHIM_DIR@ $PATH

# A function, because `use --shell` has to change this very shell.
function cuenv
    if contains -- use $argv; and contains -- --shell $argv; and not contains -- -- $argv
        _CUENV_SHELL=fish @PROGRAM@ $argv | source
    else
        _CUENV_HOOKED=1 @PROGRAM@ $argv
    end
    set -l result $pipestatus[1]
    _cuenv_hook quiet
    return $result
end

# Sorts the project files above the real working directory into those that are there and those that are not.
# That costs several times what checking the outcome does, so each directory keeps its own.
function _cuenv_survey
    builtin pwd -P 2>/dev/null | read -l -a -d / parts
    set -l dirs /
    for part in $parts[2..]
        set -a dirs $dirs[-1]$part/
    end
    set -l files $dirs{@PROJECT_FILE@,@VERSION_FILE@,@LOCK_FILE@}
    set -g $_cuenv_lists[1] $dirs[-1]
    # A pipe costs less than a command substitution.
    path filter -f $files | read -g -z -a -d \n $_cuenv_lists[2]
    path filter -v -f $files | read -g -z -a -d \n $_cuenv_lists[3]
end

# Builtins only: with an unchanged key, no process starts.
function _cuenv_hook --on-event fish_prompt --on-variable PWD
    if test "$_cuenv_pwd" != "$PWD"
        set -g _cuenv_pwd $PWD
        set -g _cuenv_lists _cuenv_{real,present,absent}_(string escape --style=var -- $PWD)
        # A link may lead elsewhere by now. Before fish 3.6 this test always fails.
        test "$$_cuenv_lists[1]" -ef . 2>/dev/null; or _cuenv_survey
    end
    path is -f $$_cuenv_lists[3]; and _cuenv_survey
    set -l files
    for file in $$_cuenv_lists[2][..-2]
        test -f $file -a -r $file; and read -l -z -n 65537 text <$file; and set -a files $file $text
    end
    test "$_cuenv_key" = "$files|@INPUTS@" $_cuenv_unchanged; and return 0

    set -l mode quiet
    test "$argv[1]" != quiet; and status is-interactive; and set mode announce
    set -g _cuenv_holds
    @PROGRAM@ hook fish $mode $_cuenv_told $_cuenv_abilities | source
    # A failure is not retried until the key changes, but Ctrl-C is.
    test $pipestatus[1] -lt 128; and set -g _cuenv_key "$files|@INPUTS@"
    # Each statement costs in fish, so the watched paths join the one test above.
    set -g _cuenv_unchanged -a ! -e $_cuenv_generation $_cuenv_holds
    string match -q 'g*' "$_cuenv_seen"; and set -e _cuenv_unchanged[2]
    return 0
end

# direnv may have had its turn after the hook, and put back a PATH that it saved.
function _cuenv_direnv_ran --on-variable DIRENV_DIFF
    function _cuenv_catch_up --on-event fish_preexec
        functions -e _cuenv_catch_up
        _cuenv_hook
    end
end

_cuenv_hook quiet
