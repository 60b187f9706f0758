#pragma once

#include <map>
#include <string>

namespace ptx {

/// What nvcc puts into a program for one source file.
struct Fatbin {
  std::string ptx;
  /// Such as 37.
  int architecture = 0;
  /// For each kernel, the registers that its machine code takes.
  std::map<std::string, int> registers;
};

/// `wrapper` is what the program passes to __cudaRegisterFatBinary.
Fatbin read_fatbin(const void* wrapper);

}  // namespace ptx
