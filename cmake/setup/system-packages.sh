#!/usr/bin/env bash
# system-packages.sh [--unpack] PACKAGE... [--optional PACKAGE...]
# Makes sure that what these Debian packages provide is there. It looks for the programs and
# headers, not the packages, so that modules and conda serve too. Root installs what is missing.
# Others, and all with --unpack, get it unpacked in the folder of dependencies.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=cmake/setup/common.sh
. "$here/common.sh"

deps=${SOFTSW_DEPS_DIR:-$here/../../.deps}
use_unpacked "$deps"

has_program() { command -v "$1" >/dev/null; }

has_header() {
  local prefix prefixes
  IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}:${CONDA_PREFIX:-}:/opt/homebrew:/usr/local:/usr"
  for prefix in "${prefixes[@]}"; do
    [[ -e $prefix/include/$1 ]] && return
  done
  return 1
}

has_openblas() { compgen -G "$1/usr/lib/*/openblas-openmp/libopenblas.so" >/dev/null; }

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
    libopenblas-openmp-dev) has_openblas / || has_openblas "$deps/system" ;;
    libomp-dev) compgen -G '/usr/lib/llvm-*/lib/clang/*/include/omp.h' >/dev/null ;;
    python3-dev) python3 -c 'import os, sysconfig; assert os.path.exists(sysconfig.get_path("include") + "/Python.h")' 2>/dev/null ;;
    hmmer-examples) [[ -d /usr/share/doc/hmmer/examples ]] ;;
    libclang-rt-dev) compgen -G '/usr/lib/llvm-*/lib/clang/*/lib/linux/libclang_rt.fuzzer-*' >/dev/null ;;
    python3-venv) python3 -c 'import ensurepip, venv' 2>/dev/null ;;
    *) has_program "$1" ;;
  esac
}

# The others only work from /usr.
can_be_unpacked() {
  [[ $1 =~ ^(cmake|ninja-build|patchelf|zlib1g-dev|lib(gtest|gmock|benchmark|cli11|archive|lz4|openblas-openmp)-dev)$ ]]
}

unpack() {
  local tree=$deps/system download=$deps/system.work package link target
  say "unpacking $* in $tree"
  lock "$tree.lock"
  apt_download "$download" "" install --download-only --reinstall --no-install-recommends -y "$@"
  for package in "$download"/*.deb; do dpkg -x "$package" "$tree"; done
  # A library that the system has already is not unpacked, though links to it are.
  find "$tree" -xtype l -name '*.so' | while read -r link; do
    target=$(realpath -m "$link")
    ln -sf "${target#"$(realpath "$tree")"}" "$link"
  done
  rm -rf "$download"
}

may_install=true is_needed=true needed=() missing=() movable=() fixed=()
for package in "$@"; do
  case $package in
    --unpack) may_install=false ;;
    --optional) is_needed=false ;;
    *)
      is_provided "$package" && continue
      missing+=("$package")
      if $is_needed; then needed+=("$package"); fi
      if can_be_unpacked "$package"; then
        movable+=("$package")
      elif $is_needed; then
        fixed+=("$package")
      fi
      ;;
  esac
done
((${#missing[@]} > 0)) || exit 0

install="apt-get update; apt-get install -y --no-install-recommends"
as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo -n "${as_root[@]}")
if ! has_program apt-get; then
  ((${#needed[@]} == 0)) || fail_for_want_of "${needed[*]} (as Debian names them)"
elif $may_install && "${as_root[@]}" true 2>/dev/null; then
  say "installing ${missing[*]}"
  log=$(mktemp)
  logged "$log" "${as_root[@]}" sh -c "$install ${missing[*]}"
  rm "$log"
elif ((${#fixed[@]} > 0)); then
  fail "some packages need root. Run this, then try again:"$'\n'"  sudo sh -c '$install ${fixed[*]}'"
elif ((${#movable[@]} > 0)); then
  unpack "${movable[@]}"
fi
