#pragma once

// Between a profile's scores and its probabilities.

#include "app/io/profile.hpp"

#include <array>

namespace softsw::search_detail {

using io::Profile;
/// Of each amino acid.
using Shares = std::array<double, Profile::letters>;
using StepShares = std::array<double, Profile::step_count>;

inline constexpr std::int64_t most_profile_positions = 100'000;

/// The steps [first, end) leave the same state.
inline constexpr std::array<std::array<int, 2>, 3> steps_by_state{
    {{Profile::mm, Profile::im}, {Profile::im, Profile::dm}, {Profile::dm, Profile::step_count}}};

const Shares& background_shares();

/// Neither needs to sum to 1.
Profile::Position position_of(const Shares& letters, const StepShares& steps);
Shares shares_of(const Profile::Position& position);

Profile profile_of(std::vector<Profile::Position> positions);

}  // namespace softsw::search_detail
