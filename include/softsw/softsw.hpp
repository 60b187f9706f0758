#pragma once

// The whole library.

#include <softsw/arrays.hpp>
#include <softsw/error.hpp>
#include <softsw/inputs.hpp>
#include <softsw/options.hpp>
#include <softsw/outputs.hpp>
#include <softsw/plan.hpp>
#include <softsw/score.hpp>
#include <softsw/version.hpp>
