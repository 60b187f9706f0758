#!/usr/bin/env bash
# cuda-toolkit.sh DEPS: assembles CUDA 11.8, the last release for the K80, in DEPS/cuda-11.8.
# Debian's packages are unpacked, since installing them needs root and pulls in a driver.
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=cmake/setup/common.sh
. "$here/common.sh"

deps=$1
root=$deps/cuda-11.8
libs=usr/lib/x86_64-linux-gnu

lock "$root.lock"
[[ -e $root/complete ]] && exit
if [[ $(uname -m) != x86_64 ]] || ! grep -qs bookworm /etc/os-release; then
  fail "CUDA 11.8 is only set up on Debian 12 for x86-64. Use your own Kokkos with CUDA: see docs/gpus.md"
fi
"$here/kokkos-source.sh" "$deps"

work=$root.work
rm -rf "$root" "$work/tree"
mkdir -p "$work/tree" "$root"/{bin,lib64/stubs,nvvm,gcc-11}

say "downloading CUDA 11.8 and g++ 11 (900 MB)"
apt_download "$work" "deb $(system_archive) main non-free" download nvidia-cuda-toolkit nvidia-cuda-dev \
  libcudart11.0 g++-11 gcc-11 cpp-11 libgcc-11-dev libstdc++-11-dev

say "unpacking CUDA 11.8"
cd "$work/tree"
for package in ../*-11[_-]*.deb; do dpkg -x "$package" "$root/gcc-11"; done
for package in ../nvidia-cuda-toolkit_*.deb ../libcudart11.0_*.deb; do dpkg -x "$package" .; done
dpkg --fsys-tarfile ../nvidia-cuda-dev_*.deb | tar -x --no-same-owner --wildcards ./usr/include \
  "./$libs/libcudart*" "./$libs/"{libcudadevrt.a,libculibos.a,stubs/libcuda.so}

# Debian's layout hard-codes /usr, so rearrange it as NVIDIA's.
toolkit=usr/lib/nvidia-cuda-toolkit
mv "$toolkit"/bin/{nvcc,cicc,crt} "$root/bin"
mv usr/bin/{cudafe++,ptxas,fatbinary,nvlink,bin2c,cuobjdump,nvdisasm,__nvcc_device_query} "$root/bin"
mv "$toolkit/compute-sanitizer" usr/include "$root"
mv usr/bin/{compute-sanitizer,TreeLauncher*} "$root/compute-sanitizer"
mv "$toolkit/libdevice" "$root/nvvm"
mv "$libs"/lib* "$root/lib64"
mv "$libs/stubs/libcuda.so" "$root/lib64/stubs"
cat >"$root/bin/nvcc.profile" <<'PROFILE'
TOP = $(_HERE_)/..
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH += $(_HERE_):
INCLUDES += "-I$(TOP)/include" $(_SPACE_)
LIBRARIES =+ $(_SPACE_) "-L$(TOP)/lib64/stubs" "-L$(TOP)/lib64"
PROFILE

# The unpacked g++ looks for the system's runtime libraries beside itself.
mkdir -p "$root/gcc-11/$libs"
ln -s "/$libs/"{libstdc++.so.6,libgomp.so.1} "$root/gcc-11/$libs"

# A compiler that carries its own environment, so that plain CMake and editors can call it.
cp "$deps/source/kokkos/bin/nvcc_wrapper" "$root/bin"
cat >"$root/bin/cuda-c++" <<'COMPILER'
#!/usr/bin/env bash
CUDA_ROOT=$(cd "$(dirname "$0")/.." && pwd)
export CUDA_ROOT PATH=$CUDA_ROOT/bin:$PATH
export NVCC_WRAPPER_DEFAULT_COMPILER=$CUDA_ROOT/gcc-11/usr/bin/g++-11
export NVCC_PREPEND_FLAGS="-Wno-deprecated-gpu-targets ${NVCC_PREPEND_FLAGS:-}"
exec "$CUDA_ROOT/bin/nvcc_wrapper" "$@"
COMPILER
chmod +x "$root/bin/cuda-c++"

touch "$root/complete"
cd "$deps"
rm -rf "$work"
