#include "fatbin.hpp"

#include "fault.hpp"

#include <elf.h>
#include <lz4.h>

#include <cstdint>
#include <cstring>

namespace ptx {
namespace {

// NVIDIA does not document these layouts. They are as CUDA 11.8 writes them.

struct Wrapper {
  std::uint64_t magic_and_version;
  const char* contents;
};

struct Header {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t bytes;
};

struct Entry {
  enum Kind : std::uint16_t { ptx = 1, machine_code = 2 } kind;
  std::uint16_t version;
  std::uint32_t header_bytes;
  std::uint64_t bytes;
  std::uint32_t packed_bytes;
  std::uint32_t unused[2];
  std::uint32_t architecture;
  std::uint64_t more_unused[3];
  std::uint64_t unpacked_bytes;
};

template <class T>
T read(const char* place) {
  T value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

std::string payload_of(const Entry& entry, const char* start) {
  if (entry.packed_bytes == 0) return {start, entry.bytes};
  std::string bytes(entry.unpacked_bytes, '\0');
  if (LZ4_decompress_safe(start, bytes.data(), int(entry.packed_bytes), int(bytes.size())) < 0) {
    fault("the program's PTX is packed in an unknown way");
  }
  return bytes;
}

/// An entry of the section .nv.info. In the format `sized`, so many bytes follow it.
struct Attribute {
  static constexpr int sized = 4;
  /// Its bytes are a symbol's number and a count, of 32 bits each.
  static constexpr int registers = 0x2f;

  std::uint8_t format;
  std::uint8_t kind;
  std::uint16_t bytes;
};

std::map<std::string, int> registers_of(const std::string& elf) {
  const auto header = read<Elf64_Ehdr>(elf.data());
  const auto section = [&](int nth) {
    return read<Elf64_Shdr>(&elf[header.e_shoff + nth * sizeof(Elf64_Shdr)]);
  };
  std::map<std::string, int> registers;
  for (int nth = 0; nth < header.e_shnum; ++nth) {
    const std::string name = &elf[section(header.e_shstrndx).sh_offset + section(nth).sh_name];
    if (name != ".nv.info") continue;
    const auto symbols = section(int(section(nth).sh_link));
    const char* place = &elf[section(nth).sh_offset];
    for (const char* end = place + section(nth).sh_size; place < end;) {
      const auto attribute = read<Attribute>(place);
      place += sizeof attribute;
      if (attribute.kind == Attribute::registers) {
        const auto symbol = read<Elf64_Sym>(
            &elf[symbols.sh_offset + read<std::uint32_t>(place) * sizeof(Elf64_Sym)]);
        registers[&elf[section(int(symbols.sh_link)).sh_offset + symbol.st_name]] =
            read<int>(place + 4);
      }
      if (attribute.format == Attribute::sized) place += attribute.bytes;
    }
  }
  return registers;
}

}  // namespace

Fatbin read_fatbin(const void* wrapper) {
  const char* place = static_cast<const Wrapper*>(wrapper)->contents;
  const auto header = read<Header>(place);
  place += header.header_bytes;
  Fatbin fatbin;
  for (const char* end = place + header.bytes; place < end;) {
    const auto entry = read<Entry>(place);
    const std::string payload = payload_of(entry, place + entry.header_bytes);
    if (entry.kind == Entry::ptx) fatbin.ptx = payload.substr(0, payload.find('\0'));
    if (entry.kind == Entry::machine_code) fatbin.registers = registers_of(payload);
    fatbin.architecture = int(entry.architecture);
    place += entry.header_bytes + entry.bytes;
  }
  return fatbin;
}

}  // namespace ptx
