# Shared by the set-up scripts: messages, logs, locks, and downloads from Debian without root.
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

# Prints the archive that this machine takes its own release from.
system_archive() {
  local codename
  # shellcheck source=/dev/null
  codename=$(. /etc/os-release && echo "${VERSION_CODENAME:-}")
  # shellcheck disable=SC2016 # The $(...) fields are apt's.
  apt-get indextargets --no-release-info --format '$(RELEASE) $(COMPONENT) $(REPO_URI)' |
    awk -v own="^(${codename}|stable|oldstable)\$" \
      '$1 ~ own && $2 == "main" { score = ($3 ~ /\/debian\/?$/) + 1 }
       score > best { best = score; archive = $3 }
       END { print archive }'
}

# debian_download FOLDER deb|deb-src COMPONENTS APT_ARGUMENTS...
# Downloads from Debian 12 into FOLDER. apt gets a private state, so the system's is left alone.
debian_download() (
  local folder=$1 kind=$2 components=$3 archive
  shift 3
  command -v apt-get >/dev/null ||
    fail "downloads need Debian's apt. Use an installed Kokkos instead: see docs/building.md"
  archive=$(system_archive)
  [[ -n $archive ]] || fail "apt's sources name no Debian archive to download from"

  local state=$folder/apt log=$folder/download.log
  mkdir -p "$state"/{lists/partial,cache/archives/partial,parts}
  echo "$kind $archive bookworm $components" >"$state/sources.list"
  local apt=(apt-get -oAcquire::Retries=3 -oAcquire::Languages=none -oAPT::Sandbox::User="$(id -u -n)"
    -oDir::Etc::SourceList="$state/sources.list" -oDir::Etc::SourceParts="$state/parts"
    -oDir::State::Lists="$state/lists" -oDir::Cache="$state/cache")
  cd "$folder" || exit
  logged "$log" "${apt[@]}" update
  logged "$log" "${apt[@]}" "$@"
  rm -rf "$state"
)
