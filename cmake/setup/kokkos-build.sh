#!/usr/bin/env bash
# kokkos-build.sh DEPS PREFIX CMAKE_ARGUMENTS...: installs Kokkos and Kokkos Kernels into PREFIX.
# CMAKE names the cmake to use.
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=cmake/setup/common.sh
. "$here/common.sh"

deps=$1 prefix=$2
shift 2
cmake=${CMAKE:-cmake}

lock "$prefix.lock"
[[ -e $prefix/complete ]] && exit
"$here/kokkos-source.sh" "$deps"

standard=17
[[ $(kokkos_release "$deps/source/kokkos") == [34].* ]] || standard=20

work=$prefix.work
rm -rf "$prefix" "$work"
mkdir -p "$work"

install_package() {
  local name=$1
  shift
  say "building $name"
  logged "$work/log" "$cmake" -S "$deps/source/$name" -B "$work/$name" \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_PREFIX_PATH="$prefix" \
    -DCMAKE_CXX_STANDARD="$standard" -DCMAKE_CXX_EXTENSIONS=OFF -DCMAKE_POSITION_INDEPENDENT_CODE=ON \
    -DCMAKE_INSTALL_LIBDIR=lib "$@"
  logged "$work/log" "$cmake" --build "$work/$name" --target install --parallel "$(cores)"
}

install_package kokkos -DKokkos_ENABLE_SERIAL=ON -DKokkos_ENABLE_OPENMP=ON "$@"
install_package kokkos-kernels -DKokkosKernels_ADD_DEFAULT_ETI=OFF \
  -DKokkosKernels_ENABLE_ALL_COMPONENTS=OFF -DKokkosKernels_ENABLE_COMPONENT_{BATCHED,BLAS}=ON \
  -DKokkosKernels_ENABLE_TPL_CUBLAS=OFF -DKokkosKernels_ENABLE_TPL_CUSPARSE=OFF "$@"

touch "$prefix/complete"
rm -rf "$work"
