# Builds the board image, as firmware/build does. The output is the path of the ELF file.
#
#   rustup target add thumbv6m-none-eabi
#   $elf = firmware/build.ps1 [-NoLink]
[CmdletBinding()]
param([switch]$NoLink)
$ErrorActionPreference = 'Stop'

$target = 'thumbv6m-none-eabi'
$board = Join-Path $PSScriptRoot 'nucleo-f072'
$out = Join-Path $board 'target'
$arguments = '--release', '--target', $target, '--manifest-path', (Join-Path $board 'Cargo.toml'), '--target-dir', $out
if ($NoLink) { $arguments += '--no-default-features' }

cargo build @arguments
if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }

# Cargo gives both images one name.
$image = Join-Path $out $(if ($NoLink) { 'mino-no-link.elf' } else { 'mino.elf' })
Copy-Item -LiteralPath (Join-Path $out "$target/release/mino-nucleo-f072") -Destination "$image.new"
Move-Item -LiteralPath "$image.new" -Destination $image -Force
$image
