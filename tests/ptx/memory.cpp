#include "memory.hpp"

#include "fault.hpp"
#include "k80.hpp"

#include <csignal>
#include <cstring>
#include <map>

namespace ptx {
namespace {

// Linux puts nothing here. Addresses are never used twice, so a use after free shows.
constexpr std::uint64_t first_device_address = 0x6000'0000'0000;
std::uint64_t next_device_address = first_device_address;
constexpr std::uint64_t spacing = 1 << 20;

bool is_on_device(const void* pointer) {
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  return address >= first_device_address && address < next_device_address;
}

std::map<std::uint64_t, Region>& regions() {
  static auto* all = new std::map<std::uint64_t, Region>;  // Static objects free memory at exit.
  return *all;
}

void watch_the_host() {
  static struct sigaction earlier;
  struct sigaction action {};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int /*signal*/, siginfo_t* cause, void* /*context*/) {
    if (is_on_device(cause->si_addr)) fault("the host touched device memory at ", cause->si_addr);
    sigaction(SIGSEGV, &earlier, nullptr);
  };
  sigaction(SIGSEGV, &action, &earlier);
}

}  // namespace

Region::Region(std::uint64_t size, int owner)
    : bytes(size),
      device(owner),
      data_(static_cast<std::byte*>(std::aligned_alloc(256, size / 256 * 256 + 256)), std::free),
      histories_(static_cast<History*>(std::calloc(size / 4 + 1, sizeof(History))), std::free) {
  if (!data_ || !histories_) fault("this machine has no room for ", size, " bytes");
  std::memset(data_.get(), poison, size);
}

std::uint64_t allocate(std::uint64_t bytes, int device) {
  if (bytes > k80::memory_bytes) return 0;
  Region region(bytes, device);
  if (device == Region::on_host) {
    region.address = reinterpret_cast<std::uintptr_t>(region.at(0));
  } else {
    if (next_device_address == first_device_address) watch_the_host();
    region.address = next_device_address;
    next_device_address += (bytes / spacing + 2) * spacing;
  }
  const std::uint64_t address = region.address;
  regions().emplace(address, std::move(region));
  return address;
}

void release(std::uint64_t address) {
  if (regions().erase(address) == 0) fault("a pointer that is freed is not that of an allocation");
}

std::uint64_t allocated_bytes() {
  std::uint64_t bytes = 0;
  for (const auto& [address, region] : regions()) bytes += region.bytes;
  return bytes;
}

const Region* find_region(std::uint64_t address, std::uint64_t bytes) {
  auto after = regions().upper_bound(address);
  if (after == regions().begin()) return nullptr;
  const Region& region = (--after)->second;
  return region.holds(address, bytes) ? &region : nullptr;
}

std::byte* bytes_at(const void* pointer, std::size_t bytes) {
  if (!is_on_device(pointer)) return static_cast<std::byte*>(const_cast<void*>(pointer));
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  const Region* region = find_region(address, bytes);
  if (region == nullptr) fault("a copy of ", bytes, " bytes at ", pointer, " is out of bounds");
  return region->at(address);
}

}  // namespace ptx
