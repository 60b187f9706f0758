#!/usr/bin/env bash
# python-environment.sh FOLDER REQUIREMENTS: keeps a virtual environment with those packages in FOLDER.
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=cmake/setup/common.sh
. "$here/common.sh"

folder=$1 requirements=$2

lock "$folder.lock"
cmp -s "$requirements" "$folder/installed.txt" && exit

"$here/system-packages.sh" python3-venv
say "installing the Python packages of $requirements"
python3 -m venv --clear "$folder"
logged "$folder/install.log" "$folder/bin/python" -m pip install -r "$requirements"
cp "$requirements" "$folder/installed.txt"
