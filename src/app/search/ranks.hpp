#pragma once

#include "app/io/errors.hpp"
#include "base/text.hpp"

#include <cstring>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace softsw::search_detail {

template <class T>
std::string to_bytes(const std::vector<T>& values) {
  static_assert(std::is_trivially_copyable_v<T>);
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

template <class T>
std::vector<T> from_bytes(const std::string& bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  if (!values.empty()) std::memcpy(static_cast<void*>(values.data()), bytes.data(), bytes.size());
  return values;
}

/// The processes of one job. By itself it is a job of one. All calls but the first two are
/// collective.
class Ranks {
 public:
  virtual ~Ranks() = default;

  [[nodiscard]] virtual int rank() const { return 0; }
  [[nodiscard]] virtual int size() const { return 1; }
  [[nodiscard]] virtual int minimum(int value) const { return value; }
  virtual void broadcast(std::string& /*bytes*/, int /*from*/) const {}
  /// Rank 0 takes each rank's bytes in turn. `take` must not throw.
  virtual void gather(const std::string& bytes,
                      const std::function<void(const std::string&)>& take) const {
    take(bytes);
  }

  [[nodiscard]] bool any(bool holds) const { return minimum(holds ? 0 : 1) == 0; }

  /// Runs `work`, which must not be collective. If it fails on any rank, all throw the first's
  /// Error.
  void together(const std::function<void()>& work) const {
    std::optional<std::string> failure;
    try {
      work();
    } catch (const std::exception& error) {
      failure = io::cause_of(error);
    } catch (...) {
      failure = "an unknown exception was thrown";
    }
    const int first = minimum(failure ? rank() : size());
    if (first == size()) return;
    std::string message = failure.value_or("");
    broadcast(message, first);
    refuse(first == 0 ? "" : joined("rank ", first, ": "), message);
  }

  /// The same, for work that only rank 0 does.
  void on_first(const std::function<void()>& work) const {
    together([&] {
      if (rank() == 0) work();
    });
  }

  /// Rank 0 takes each rank's bytes in turn. If that fails, all throw.
  void collect(const std::string& bytes,
               const std::function<void(const std::string&)>& take) const {
    std::exception_ptr failure;
    gather(bytes, [&](const std::string& received) {
      try {
        if (!failure) take(received);
      } catch (...) {
        failure = std::current_exception();
      }
    });
    together([&] {
      if (failure) std::rethrow_exception(failure);
    });
  }

  /// Every rank's value, on every rank.
  template <class T>
  [[nodiscard]] std::vector<T> from_all(const T& value) const {
    std::string all;
    collect(to_bytes<T>({value}), [&](const std::string& bytes) { all += bytes; });
    broadcast(all, 0);
    return from_bytes<T>(all);
  }
};

}  // namespace softsw::search_detail
