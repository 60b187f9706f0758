#!/usr/bin/env bash
# licences.sh DEPS LIBRARIES FOLDER: copies into FOLDER the licence of each package that has given a
# library to LIBRARIES.
set -euo pipefail
deps=$1 libraries=$2 folder=$3

mkdir -p "$folder"
for library in "$libraries"/*.so*; do
  for package in $(dpkg-query --search "*/${library##*/}" 2>/dev/null | cut -d: -f1); do
    # Slim systems leave out /usr/share/doc.
    cp "/usr/share/doc/$package/copyright" "$folder/LICENSE-$package" || true
  done
done
for licence in "$deps"/system/usr/share/doc/lib*[0-9]*/copyright "$deps"/source/*/LICENSE; do
  if [[ -e $licence ]]; then cp "$licence" "$folder/LICENSE-$(basename "${licence%/*}")"; fi
done
