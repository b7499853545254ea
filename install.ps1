<#
.SYNOPSIS
Puts cuenv in your home and hooks it into PowerShell. It needs no administrator, and never writes the registry.
.PARAMETER From
A release archive or a git URL. By default, the unpacked archive or the checkout that this script is in. Building needs Go.
.PARAMETER NoRc
Leave your profile alone.
#>
param([string] $From, [switch] $NoRc)
$ErrorActionPreference = 'Stop'

function Fail($cause, $hint) {
  [Console]::Error.WriteLine("install.ps1: $cause`nhint: $hint")
  exit 1
}

function Sum($path) { (Get-FileHash -LiteralPath $path -Algorithm SHA256).Hash }

function Unpack($archive, $to) {
  if (-not (Test-Path -LiteralPath $archive -PathType Leaf)) { Fail "there is no file $archive" 'download the archive first, and give its path' }
  $archive = Convert-Path -LiteralPath $archive
  $sums = Join-Path (Split-Path $archive) checksums.txt
  if ((Test-Path -LiteralPath $sums) -and -not (Select-String -LiteralPath $sums -SimpleMatch (Sum $archive))) {
    Fail "the checksum of $archive is not in $sums" 'download both again'
  }
  $null = New-Item -ItemType Directory $to
  if ($archive -like '*.zip') { Expand-Archive -LiteralPath $archive $to; return }
  tar -xzf $archive -C $to
  if ($LASTEXITCODE) { Fail "cannot unpack $archive" 'download it again' }
}

function Build($source, $to) {
  if (-not (Test-Path -LiteralPath (Join-Path $source cmd/cuenv/main.go))) {
    Fail "$(if ($From) { $From } else { $source }) holds neither $name nor its source" "give a git URL, or this system's release archive"
  }
  if (-not (Get-Command go -ErrorAction Ignore)) { Fail 'Go is not on PATH' 'use a release archive, or install Go 1.26 or later' }
  $before, $env:CGO_ENABLED = $env:CGO_ENABLED, '0'
  try { go build -C $source -trimpath -ldflags '-s -w' -o $to ./cmd/cuenv } finally { $env:CGO_ENABLED = $before }
  if ($LASTEXITCODE) { Fail 'the build failed' 'cuenv needs Go 1.26 or later' }
}

$name = if ($env:OS -eq 'Windows_NT') { 'cuenv.exe' } else { 'cuenv' }
$bin = if ($env:CUENV_SHIM_DIR) { $env:CUENV_SHIM_DIR } else { Join-Path $HOME bin }
if (-not [IO.Path]::IsPathRooted($bin)) { Fail "CUENV_SHIM_DIR is not an absolute path: $bin" 'give the whole path' }
$installed = Join-Path $bin $name
$work = (New-Item -ItemType Directory (Join-Path ([IO.Path]::GetTempPath()) ([IO.Path]::GetRandomFileName()))).FullName
try {
  $source = Join-Path $work source
  if (-not $From) {
    $source = $PSScriptRoot
  } elseif ($From -match '\.(zip|tar\.gz|tgz)$') {
    Unpack $From $source
  } else {
    git clone --quiet -- $From $source
    if ($LASTEXITCODE) { Fail "cannot clone $From" 'check the address' }
  }
  $program = Join-Path $source $name
  if (-not (Test-Path -LiteralPath $program -PathType Leaf) -or (Test-Path -LiteralPath (Join-Path $source cmd))) {
    $program = Join-Path $work $name
    Build $source $program
  }

  if ((Test-Path -LiteralPath $installed) -and (Sum $installed) -eq (Sum $program)) {
    Write-Host "$installed is up to date"
  } else {
    # By renaming, because shims may be running the old one.
    $null = [IO.Directory]::CreateDirectory($bin)
    $old = "$installed.$([IO.Path]::GetRandomFileName()).old"
    Copy-Item -LiteralPath $program "$installed.new" -Force
    if (Test-Path -LiteralPath $installed) { [IO.File]::Move($installed, $old) }
    [IO.File]::Move("$installed.new", $installed)
    Get-ChildItem -LiteralPath $bin -Filter "$name.*.old" | Remove-Item -ErrorAction Ignore
    Write-Host "installed $installed"
  }
} finally {
  Remove-Item -LiteralPath $work -Recurse -Force
}

$shell = if ($PSVersionTable.PSVersion.Major -ge 6) { 'pwsh' } else { 'powershell' }
if ($NoRc) {
  Write-Host "to switch on cd, see: $installed init --help"
  exit 0
}
$ErrorActionPreference = 'Continue' # cuenv speaks on stderr.
& $installed init $shell --write
if ($LASTEXITCODE) { exit $LASTEXITCODE }
$policy = 'MachinePolicy', 'UserPolicy', 'CurrentUser', 'LocalMachine' | ForEach-Object { Get-ExecutionPolicy $_ } | Where-Object { $_ -ne 'Undefined' }
if ("$($policy | Select-Object -First 1)" -in '', 'Restricted', 'AllSigned') {
  Write-Host 'PowerShell may refuse to load profiles; to allow them, run: Set-ExecutionPolicy -Scope CurrentUser RemoteSigned'
}
