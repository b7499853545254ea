if [ -x "$HOME"/'bin/cuenv' ]; then eval "$("$HOME"/'bin/cuenv' init bash)"; fi # added by cuenv
