if [ -x "$HOME"/'bin/cuenv' ]; then eval "$("$HOME"/'bin/cuenv' init zsh)"; fi # added by cuenv
