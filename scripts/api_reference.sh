#!/usr/bin/env bash
# api_reference.sh PYTHON FOLDER: writes the API reference there as HTML, from the public headers and
# from the docstrings of the softsw that PYTHON has.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
python=$1 folder=$2

mkdir -p "$folder"
doxygen - <<SETTINGS
PROJECT_NAME = softsw
INPUT = "$root/include/softsw"
STRIP_FROM_PATH = "$root/include"
STRIP_FROM_INC_PATH = "$root/include"
EXCLUDE_SYMBOLS = softsw::detail
PREDEFINED = KOKKOS_ENABLE_OPENMP KOKKOS_ENABLE_SERIAL
EXTRACT_ALL = YES
JAVADOC_AUTOBRIEF = YES
SORT_MEMBER_DOCS = NO
GENERATE_TREEVIEW = YES
HAVE_DOT = NO
GENERATE_LATEX = NO
HTML_OUTPUT = "$folder/cpp"
QUIET = YES
WARN_AS_ERROR = YES
SETTINGS
"$python" -m pdoc --docformat google --no-show-source \
  --output-directory "$folder/python" softsw softsw.torch softsw.jax
echo "C++: $folder/cpp/namespacesoftsw.html"
echo "Python: $folder/python/index.html"
