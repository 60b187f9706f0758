#pragma once

// SkewedRows and SkewedLetters, for the lanes that this compiler can make.

#include "sweep/warp/thread_rows.hpp"

#ifndef SOFTSW_GPU_COMPILER
#include "sweep/warp/vector_letters.hpp"
#include "sweep/warp/vector_rows.hpp"
#endif
