# Shared by the set-up scripts: messages, logs, locks, and downloads by apt without root.
# shellcheck shell=bash

say() { printf 'softsw: %s\n' "$*" >&2; }

fail() {
  say "$*"
  exit 1
}

# logged LOG COMMAND...: runs the command in silence, and shows the end of its log if it fails.
logged() {
  local log=$1
  shift
  "$@" >>"$log" 2>&1 && return
  tail -n 40 "$log" >&2
  fail "$1 failed; the whole log is $log"
}

# lock FILE: waits for other holders, then holds it until the calling (sub)shell ends.
lock() {
  mkdir -p "$(dirname "$1")"
  exec 9>"$1"
  # Some cluster file systems have no locks. Only simultaneous set-ups need them.
  flock 9 2>/dev/null || true
}

cores() { nproc 2>/dev/null || getconf _NPROCESSORS_ONLN; }

# kokkos_release SOURCE: prints its major and minor version.
kokkos_release() {
  sed -nE 's/^set\(Kokkos_VERSION_(MAJOR|MINOR) 0?([0-9]+)\)/\2/ip' "$1/CMakeLists.txt" | paste -sd.
}

# Prints the archive that this machine takes its own release from, and the release's name there.
system_archive() {
  local codename
  # shellcheck source=/dev/null
  codename=$(. /etc/os-release && echo "${UBUNTU_CODENAME:-${DEBIAN_CODENAME:-${VERSION_CODENAME:-}}}")
  # shellcheck disable=SC2016 # The $(...) fields are apt's.
  apt-get indextargets --no-release-info --format '$(RELEASE) $(COMPONENT) $(REPO_URI)' |
    awk -v own="^(${codename}|(old)*stable|testing|unstable|sid)\$" \
      '$1 ~ own && $2 == "main" { score = ($3 ~ /\/(debian|ubuntu(-ports)?)\/?$/) + 1 }
       score > best { best = score; archive = $3 " " $1 }
       END { print archive }'
}

# apt_download FOLDER SOURCE APT_ARGUMENTS...: runs apt-get in FOLDER, with a private state, so
# the system's is left alone. SOURCE is a line of sources.list, or empty for the system's own.
apt_download() (
  local folder=$1 source=$2
  shift 2
  local state=$folder/apt log=$folder/download.log
  mkdir -p "$state"/{lists/partial,cache,parts} "$folder/partial"
  local apt=(apt-get -oAcquire::Retries=3 -oAcquire::Languages=none -oAPT::Sandbox::User="$(id -u -n)"
    -oDebug::NoLocking=true -oDir::State::Lists="$state/lists" -oDir::Cache="$state/cache"
    -oDir::Cache::Archives="$folder")
  if [[ -n $source ]]; then
    echo "$source" >"$state/sources.list"
    apt+=(-oDir::Etc::SourceList="$state/sources.list" -oDir::Etc::SourceParts="$state/parts")
  fi
  cd "$folder" || exit
  # One broken third-party source fails the update, yet leaves the others usable.
  "${apt[@]}" update >>"$log" 2>&1 || true
  logged "$log" "${apt[@]}" "$@"
  rm -rf "$state"
)

# use_unpacked DEPS: lets this shell find what system-packages.sh has unpacked there.
use_unpacked() {
  local prefix=$1/system/usr libraries
  [[ -d $prefix ]] || return 0
  libraries=$(echo "$prefix"/lib/*-linux-gnu*)
  export PATH=$PATH:$prefix/bin CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH:+$CMAKE_PREFIX_PATH:}$prefix
  export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$libraries
}

# For a system without apt.
fail_for_want_of() {
  fail "missing: $*. Load a module that has it, or run this and try again:
  conda install -c conda-forge kokkos-kernels cli11 libarchive zlib gtest gmock cxx-compiler cmake ninja"
}
