#!/usr/bin/env bash
# bundle.sh BUILD CUDA NAME: packs a CUDA build and its report into BUILD/NAME.tar.gz.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=$1 cuda=$2 name=$3
bundle=$build/$name

rm -rf "$bundle"
mkdir -p "$bundle"/{bin,lib}
for program in softsw softsw_without_mpi softsw_tests softsw_bench; do
  strip -o "$bundle/bin/$program" "$build/bin/$program"
done
# The C library has to be the machine's own, as does the driver.
ldd "$bundle"/bin/* | awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|pthread|cuda)\.so/ { print $3 }' |
  sort -u | xargs cp -L -t "$bundle/lib"
cp -r "$cuda/compute-sanitizer" "$bundle"
# Some tests read the manual and their data.
(cd "$root" && cp -r --parents LICENSE README.md docs perf/*.py perf/contenders/*.py tests/data \
  tests/consumer/CMakeLists.txt "$bundle")

cat >"$bundle/run" <<'RUN'
#!/bin/sh
here=$(dirname "$0")
exec python3 "$here/perf/gpu_report.py" "$here" --sanitizer "$here/compute-sanitizer/compute-sanitizer" "$@"
RUN
chmod +x "$bundle/run"
tar -czf "$bundle.tar.gz" -C "$build" "$name"
du -h "$bundle.tar.gz"
