version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
  settings:
    errcheck:
      # Like os.RemoveAll; what it leaves, the next sweep takes.
      exclude-functions: [cuenv/internal/fsutil/scratch.Remove]
    misspell:
      locale: UK
      # Go's own spelling, in names and comments about them.
      ignore-rules: [license, color, canceled, sanitizer, synchronize]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [goimports]
  settings:
    goimports:
      local-prefixes: [cuenv]
