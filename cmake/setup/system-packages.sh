#!/usr/bin/env bash
# system-packages.sh PACKAGE...: makes sure that what these Debian packages provide is there.
# It looks for the programs and headers, not the packages, so that modules and conda serve too.
set -euo pipefail
# shellcheck source=cmake/setup/common.sh
. "$(dirname "$0")/common.sh"

has_program() { command -v "$1" >/dev/null; }

has_header() {
  local prefix prefixes
  IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}:${CONDA_PREFIX:-}:/usr/local:/usr"
  for prefix in "${prefixes[@]}"; do
    [[ -e $prefix/include/$1 ]] && return
  done
  return 1
}

is_provided() {
  case $1 in
    g++) [[ -n ${CXX:-} ]] || has_program c++ ;;
    ninja-build) has_program ninja ;;
    libgtest-dev) has_header gtest/gtest.h ;;
    libgmock-dev) has_header gmock/gmock.h ;;
    libbenchmark-dev) has_header benchmark/benchmark.h ;;
    libcli11-dev) has_header CLI/CLI.hpp ;;
    libopenmpi-dev) has_program mpicxx ;;
    openmpi-bin) has_program mpirun || has_program srun ;;
    zlib1g-dev) has_header zlib.h ;;
    libarchive-dev) has_header archive.h ;;
    liblz4-dev) has_header lz4.h ;;
    libcairo2-dev) has_header cairo/cairo.h ;;
    libopenblas-openmp-dev) compgen -G '/usr/lib/*/openblas-openmp/libopenblas.so' >/dev/null || ! has_program apt-get ;;
    libomp-dev) compgen -G '/usr/lib/llvm-*/lib/clang/*/include/omp.h' >/dev/null ;;
    python3-dev) python3 -c 'import os, sysconfig; assert os.path.exists(sysconfig.get_path("include") + "/Python.h")' 2>/dev/null ;;
    hmmer-examples) [[ -d /usr/share/doc/hmmer/examples ]] ;;
    libclang-rt-dev) compgen -G '/usr/lib/llvm-*/lib/clang/*/lib/linux/libclang_rt.fuzzer-*' >/dev/null ;;
    python3-venv) python3 -c 'import ensurepip, venv' 2>/dev/null ;;
    *) has_program "$1" ;;
  esac
}

missing=()
for package in "$@"; do
  is_provided "$package" || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

has_program apt-get || fail "install your system's equivalents of Debian's: ${missing[*]}"
install="apt-get update && apt-get install -y --no-install-recommends ${missing[*]}"
as_root=(env DEBIAN_FRONTEND=noninteractive)
if ((EUID != 0)); then
  sudo -n true 2>/dev/null ||
    fail "some packages are missing. Run this, then try again:"$'\n'"  sudo sh -c '$install'"
  as_root=(sudo -n "${as_root[@]}")
fi

say "installing ${missing[*]}"
log=$(mktemp)
# One broken third-party source fails the update, yet leaves Debian's own lists usable.
logged "$log" "${as_root[@]}" sh -c "${install/ &&/;}"
rm "$log"
