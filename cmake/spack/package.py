"""The Spack recipe. docs/building.md says how to use it."""

from spack.package import conflicts, depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Softsw(CMakePackage, CudaPackage):
    """Smooth (differentiable) Smith-Waterman alignment on Kokkos."""

    license("Apache-2.0")
    version("0.1.0")

    variant("openmp", default=True, description="The OpenMP back end")
    variant("mpi", default=True, description="Search on several ranks")
    variant("shared", default=True, description="Shared libraries")

    depends_on("cxx", type="build")
    depends_on("cmake@3.21:", type="build")
    depends_on("cli11@2.1:")
    depends_on("cairo +png")
    depends_on("libarchive")
    depends_on("zlib-api")
    depends_on("mpi", when="+mpi")
    depends_on("kokkos@3.4.01: +serial +pic")
    depends_on("kokkos-kernels@3.4.01: +blas")

    depends_on("kokkos +openmp", when="+openmp")
    depends_on("kokkos ~openmp", when="~openmp")
    depends_on("kokkos ~cuda", when="~cuda")
    depends_on("kokkos-kernels +cuda +cublas", when="+cuda")
    conflicts("cuda_arch=none", when="+cuda", msg="Name the GPU, as in cuda_arch=90")
    for architecture in CudaPackage.cuda_arch_values:
        depends_on(
            f"kokkos +cuda +wrapper cuda_arch={architecture}",
            when=f"+cuda cuda_arch={architecture}",
        )

    def cmake_args(self) -> list[str]:
        arguments = [
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            self.define_from_variant("SOFTSW_MPI", "mpi"),
            self.define("SOFTSW_BUILD_TESTS", False),
            self.define("SOFTSW_BUILD_BENCHMARKS", False),
            # Spack's compiler wrapper names the target.
            self.define("SOFTSW_CPU", ""),
        ]
        if self.spec.satisfies("+cuda"):
            arguments.append(self.define("CMAKE_CXX_COMPILER", self["kokkos"].kokkos_cxx))
        return arguments
