#!/usr/bin/env bash
# kokkos-source.sh DEPS: puts Kokkos and Kokkos Kernels into DEPS/source. They come from this
# Debian or Ubuntu release's source of Trilinos, since its binary packages are Serial only.
set -euo pipefail
# shellcheck source=cmake/setup/common.sh
. "$(dirname "$0")/common.sh"

source=$1/source download=$1/downloads

lock "$source.lock"
[[ -d $source ]] && exit

archive=$(command -v apt-get >/dev/null && system_archive) || true
[[ -n $archive ]] || fail_for_want_of "Kokkos and Kokkos Kernels"
components=main
if grep -qi ubuntu /etc/os-release; then components=universe; fi
say "downloading Kokkos and Kokkos Kernels (about 200 MB)"
# apt checks the file against the archive's signed index.
apt_download "$download" "deb-src $archive $components" source --download-only --tar-only trilinos

rm -rf "$source.partial"
mkdir "$source.partial"
tar -xf "$download"/trilinos_*.orig.tar.* -C "$source.partial" --no-same-owner --strip-components=2 \
  --wildcards --no-wildcards-match-slash '*/packages/kokkos' '*/packages/kokkos-kernels'

kokkos=$source.partial/kokkos
case $(kokkos_release "$kokkos") in
  3.4)
    # It predates the H100, and aborts on a card that it was not compiled for.
    sed -i -E '/^(KOKKOS_ARCH_OPTION|CHECK_CUDA_ARCH)\(AMPERE86/{p;s/AMPERE86/HOPPER90/;s/sm_86/sm_90/}' \
      "$kokkos/cmake/kokkos_arch.cmake"
    sed -i 's/case 86:/case 89: case 90: &/' "$kokkos/core/src/Cuda/Kokkos_Cuda_BlockSize_Deduction.hpp"
    # From g++ 13, other headers no longer bring this one along.
    sed -i '0,/^#include </s//#include <cstdint>\n&/' "$kokkos/core/src/impl/Kokkos_MemoryPool.cpp"
    ;;
  3.[5-9] | [4-9].*) ;;
  *) fail_for_want_of "a Kokkos newer than this system's" ;;
esac

mv "$source.partial" "$source"
rm -rf "$download"
