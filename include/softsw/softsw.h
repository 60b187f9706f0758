/* softsw for C99, and for any language that can call C. docs/c.md lists the names that it takes.

   A plan describes a call: its options, and its arrays by name. An output that is set is wanted.
   Any thread may use a plan, but only one at a time. */

#ifndef SOFTSW_SOFTSW_H
#define SOFTSW_SOFTSW_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming) */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t softsw_status;
enum {
  SOFTSW_OK = 0,
  /** An argument is wrong, or the work is too large. The plan is as it was. */
  SOFTSW_REFUSED = 1,
  /** The system has failed, as for want of memory. */
  SOFTSW_FAILED = 2
};

/** Why this thread's last call that returns a status has failed, or "". It lasts until the next. */
const char* softsw_message(void);

const char* softsw_version(void);

/** For softsw_array.type. */
enum {
  SOFTSW_FLOAT32 = 1,
  SOFTSW_FLOAT64 = 2,
  SOFTSW_UINT8 = 3,
  SOFTSW_INT32 = 4,
  SOFTSW_INT64 = 5
};

/** Memory that a plan borrows until the array is set again. */
typedef struct softsw_array {
  /** sizeof(softsw_array), so that later versions can add fields. */
  size_t struct_size;
  void* data;
  int32_t type;
  /** The number of axes, up to 3. */
  int32_t rank;
  int64_t extents[3];
  /** They count elements. If all are 0 the array is dense, with its last axis innermost. */
  int64_t strides[3];
} softsw_array;

/** Rows [row_begin, row_end) of a pair, aligned with its columns [column_begin, column_end). */
typedef struct softsw_alignment {
  /** The caller sets it to sizeof(softsw_alignment). */
  size_t struct_size;
  int64_t row_begin;
  int64_t row_end;
  int64_t column_begin;
  int64_t column_end;
  double score;
  /** It lasts until the plan decodes again or is destroyed. */
  const char* cigar;
} softsw_alignment;

typedef struct softsw_plan softsw_plan;

#define SOFTSW_HOST (-1)

/** `device` is where the arrays are and the work is done: SOFTSW_HOST, or a CUDA GPU's number. */
softsw_status softsw_plan_create(int32_t device, softsw_plan** plan);

/** Waits for the plan's work, and frees its memory. It ignores NULL. */
void softsw_plan_destroy(softsw_plan* plan);

/** The cudaStream_t in which a GPU's arrays are ready. At first it is NULL, the default stream. */
softsw_status softsw_set_stream(softsw_plan* plan, void* stream);

/** Such as "mode" and "global". */
softsw_status softsw_set_option(softsw_plan* plan, const char* name, const char* value);

/** Such as "gap_open" and -3, in place of an array. */
softsw_status softsw_set_number(softsw_plan* plan, const char* name, double value);

/** Such as "scores" or "posterior". NULL takes an array or a number away. */
softsw_status softsw_set_array(softsw_plan* plan, const char* name, const softsw_array* array);

/** Writes every output that is set. On a GPU it only queues the work in the stream. */
softsw_status softsw_run(softsw_plan* plan);

/** Finds `count` alignments for each pair, and waits for them. It writes no array. `decoder` is
    "best", "accurate" or "sample", which alone uses the seed. */
softsw_status softsw_decode(softsw_plan* plan, const char* decoder, int64_t count, uint64_t seed);

/** A pair's nth alignment from the last softsw_decode. Both count from 0. */
softsw_status softsw_get_alignment(const softsw_plan* plan, int64_t pair, int64_t nth,
                                   softsw_alignment* alignment);

/** The last extent of "match_columns" and "match_probabilities", for pairs of so many columns. */
softsw_status softsw_room_for_matches(double least_probability, int64_t columns, int64_t* room);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
