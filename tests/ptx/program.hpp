#pragma once

// The kernels and variables that the program has registered. A file's PTX is read on first use.

#include "kernel.hpp"

namespace ptx {

/// Returns the handle for the two functions below.
void* add_module(const void* fatbin);
/// `stub` is the host's function or variable, by which the program names the device's.
void add_symbol(void* module, const void* stub, const char* name);

const Kernel& kernel_of(const void* stub);
std::uint64_t address_of(const void* stub);

/// What the program was compiled for, such as 37.
int architecture();

}  // namespace ptx
