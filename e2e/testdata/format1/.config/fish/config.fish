if test -x "$HOME"/'bin/cuenv'; "$HOME"/'bin/cuenv' init fish | source; end # added by cuenv
