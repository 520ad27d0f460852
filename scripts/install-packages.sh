#!/usr/bin/env bash
# Installs the Debian packages that the build and the tests need, if any is missing.
set -euo pipefail

packages=(ccache clang-22 clang-format-22 clang-tidy-22 clangd-22 cmake g++ git jq libclang-22-dev libclang-cpp22-dev
  libclang-rt-22-dev libgtest-dev libyaml-cpp-dev libzstd-dev lld-22 llvm-22-dev llvm-22-tools ninja-build procps
  python3 python3-venv strace zlib1g-dev)
# The report's page is tested in a browser. The GitHub action only builds, and is spared the download.
[[ -n ${GITHUB_ACTION_PATH-} ]] || packages+=(chromium fonts-dejavu-core)

if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian; the build assumes the equivalents of: ${packages[*]}" >&2
  exit 0
fi
missing=()
for package in "${packages[@]}"; do
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

echo "Installing with apt-get: ${missing[*]}" >&2
root=()
((EUID == 0)) || root=(sudo)
"${root[@]}" apt-get update -qq
"${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
