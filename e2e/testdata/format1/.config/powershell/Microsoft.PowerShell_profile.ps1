if (Test-Path -LiteralPath (Join-Path $HOME "bin/cuenv")) { & (Join-Path $HOME "bin/cuenv") init pwsh | Out-String | Invoke-Expression } # added by cuenv
