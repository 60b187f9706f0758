// The functions of softsw.h. Null pointers and exceptions stop here.

#include "app/call/option_words.hpp"
#include "c/plan.hpp"

#include <softsw/version.hpp>

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace {

thread_local char message[1024];

template <class Work>
softsw_status attempt(Work work) noexcept {
  const auto fail = [](softsw_status status, const char* cause) {
    std::snprintf(message, sizeof message, "%s", cause);
    return status;
  };
  try {
    work();
    return fail(SOFTSW_OK, "");
  } catch (const softsw::Error& error) {
    return fail(SOFTSW_REFUSED, error.what());
  } catch (const std::exception& error) {
    return fail(SOFTSW_FAILED, error.what());
  } catch (...) {
    return fail(SOFTSW_FAILED, "an unknown exception");
  }
}

template <class T>
T* needed(const char* name, T* pointer) {
  if (pointer == nullptr) softsw::refuse("the argument ", name, " is NULL");
  return pointer;
}

/// `first_size` is that of its first version, which no later one goes below.
template <class Struct>
void check_size(const char* name, const Struct& given, std::size_t first_size) {
  if (given.struct_size < first_size || given.struct_size > 4096)
    softsw::refuse("struct_size is ", given.struct_size, ", but must be sizeof(", name, ")");
}

/// An older program's lacks the later fields, which are then 0. A newer one's must not use any.
softsw_array in_this_version(const softsw_array& given) {
  check_size("softsw_array", given, offsetof(softsw_array, strides) + sizeof given.strides);
  const auto* bytes = reinterpret_cast<const char*>(&given);
  const std::size_t common = std::min(given.struct_size, sizeof given);
  if (std::any_of(bytes + common, bytes + given.struct_size, [](char byte) { return byte != 0; }))
    softsw::refuse("the array uses fields of a later version than softsw ", softsw::version());
  softsw_array array{};
  std::memcpy(&array, bytes, common);
  return array;
}

}  // namespace

const char* softsw_message() { return message; }

const char* softsw_version() {
  static const std::string text = softsw::version();
  return text.c_str();
}

softsw_status softsw_plan_create(int32_t device, softsw_plan** plan) {
  return attempt([&] {
    *needed("plan", plan) = nullptr;
    *plan = new softsw_plan(device);
  });
}

void softsw_plan_destroy(softsw_plan* plan) {
  try {
    if (plan != nullptr) softsw::jobs::forget(plan);
  } catch (...) {  // NOLINT(bugprone-empty-catch): a GPU that has failed cannot be waited for.
  }
  delete plan;
}

softsw_status softsw_set_stream(softsw_plan* plan, void* stream) {
  return attempt(
      [&] { needed("plan", plan)->set_stream(reinterpret_cast<std::uintptr_t>(stream)); });
}

softsw_status softsw_set_option(softsw_plan* plan, const char* name, const char* value) {
  return attempt(
      [&] { needed("plan", plan)->set_option(needed("name", name), needed("value", value)); });
}

softsw_status softsw_set_number(softsw_plan* plan, const char* name, double value) {
  return attempt([&] { needed("plan", plan)->set_number(needed("name", name), value); });
}

softsw_status softsw_set_array(softsw_plan* plan, const char* name, const softsw_array* array) {
  return attempt([&] {
    const softsw_array own = array != nullptr ? in_this_version(*array) : softsw_array{};
    needed("plan", plan)->set_array(needed("name", name), array != nullptr ? &own : nullptr);
  });
}

softsw_status softsw_run(softsw_plan* plan) {
  return attempt([&] { needed("plan", plan)->run(); });
}

softsw_status softsw_decode(softsw_plan* plan, const char* decoder, int64_t count, uint64_t seed) {
  return attempt([&] {
    needed("plan", plan)
        ->decode({softsw::jobs::parse_decoder(needed("decoder", decoder)), seed}, count);
  });
}

softsw_status softsw_get_alignment(const softsw_plan* plan, int64_t pair, int64_t nth,
                                   softsw_alignment* alignment) {
  return attempt([&] {
    check_size("softsw_alignment", *needed("alignment", alignment),
               offsetof(softsw_alignment, cigar) + sizeof(const char*));
    const softsw::Alignment& found = needed("plan", plan)->alignment(pair, nth);
    const softsw_alignment own{alignment->struct_size, found.row_begin,  found.row_end,
                               found.column_begin,     found.column_end, found.score,
                               found.cigar.c_str()};
    std::memset(alignment, 0, own.struct_size);
    std::memcpy(alignment, &own, std::min(own.struct_size, sizeof own));
  });
}

softsw_status softsw_room_for_matches(double least_probability, int64_t columns, int64_t* room) {
  return attempt([&] {
    if (columns < 0 || columns > INT32_MAX)
      softsw::refuse("a pair cannot have ", columns, " columns");
    *needed("room", room) = softsw::room_for_matches(least_probability, columns);
  });
}
