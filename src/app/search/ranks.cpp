#include "app/search/ranks.hpp"

#include <exception>
#include <new>
#include <optional>

namespace softsw::search_detail {

void Ranks::together(const std::function<void()>& work) const {
  std::optional<std::string> failure;
  try {
    work();
  } catch (const std::bad_alloc&) {
    failure = "there is not enough memory";
  } catch (const std::exception& error) {
    failure = error.what();
  } catch (...) {
    failure = "an unknown exception was thrown";
  }
  const int first = minimum(failure ? rank() : size());
  if (first == size()) return;
  std::string message = failure.value_or("");
  broadcast(message, first);
  throw Error(first == 0 ? message : "rank " + std::to_string(first) + ": " + message);
}

void Ranks::collect(const std::string& bytes,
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

}  // namespace softsw::search_detail
