#!/usr/bin/env bash
# kokkos-source.sh DEPS: puts Kokkos and Kokkos Kernels 3.4.01 into DEPS/source.
# They come from the source of Trilinos, since Debian's binary packages are Serial only.
set -euo pipefail
# shellcheck source=cmake/setup/common.sh
. "$(dirname "$0")/common.sh"

source=$1/source
tarball=trilinos_13.2.0.orig.tar.gz
checksum=0ddb47784ba7b8a6b9a07a4822b33be508feb4ccd54301b2a5d10c9e54524b90

lock "$source.lock"
[[ -d $source ]] && exit

download=$1/downloads
if ! sha256sum --status -c <<<"$checksum $download/$tarball" 2>/dev/null; then
  say "downloading Kokkos and Kokkos Kernels 3.4.01 (170 MB)"
  debian_download "$download" deb-src main source --download-only --tar-only trilinos
  sha256sum --status -c <<<"$checksum $download/$tarball" ||
    fail "$download/$tarball does not have the expected checksum"
fi

rm -rf "$source.partial"
mkdir "$source.partial"
tar -xf "$download/$tarball" -C "$source.partial" --no-same-owner --strip-components=2 \
  --wildcards --no-wildcards-match-slash '*/packages/kokkos' '*/packages/kokkos-kernels'

# This release predates the H100, and aborts on a card that it was not compiled for.
kokkos=$source.partial/kokkos
sed -i -E '/^(KOKKOS_ARCH_OPTION|CHECK_CUDA_ARCH)\(AMPERE86/{p;s/AMPERE86/HOPPER90/;s/sm_86/sm_90/}' \
  "$kokkos/cmake/kokkos_arch.cmake"
sed -i 's/case 86:/case 89: case 90: &/' "$kokkos/core/src/Cuda/Kokkos_Cuda_BlockSize_Deduction.hpp"

mv "$source.partial" "$source"
rm -rf "$download"
