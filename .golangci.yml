version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
  settings:
    misspell:
      locale: UK
      # Go's own spelling, in names and comments about them.
      ignore-rules: [license, color, canceled, sanitizer]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [goimports]
  settings:
    goimports:
      local-prefixes: [cuenv]
