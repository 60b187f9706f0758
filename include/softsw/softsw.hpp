#pragma once

// All of SoftSW::softsw. The search has a header, and a library, of its own.

#include <softsw/arrays.hpp>
#include <softsw/calls.hpp>
#include <softsw/error.hpp>
#include <softsw/hits.hpp>
#include <softsw/inputs.hpp>
#include <softsw/matches.hpp>
#include <softsw/model.hpp>
#include <softsw/options.hpp>
#include <softsw/outputs.hpp>
#include <softsw/pair_aligner.hpp>
#include <softsw/path.hpp>
#include <softsw/plan.hpp>
#include <softsw/shape.hpp>
#include <softsw/sources.hpp>
#include <softsw/spaces.hpp>
#include <softsw/substitution.hpp>
#include <softsw/transitions.hpp>
#include <softsw/version.hpp>
