/* Aligns two DNA sequences from C. Build it with:
   cc -std=c99 example.c $(pkg-config --cflags --libs softsw) */

#include <softsw/softsw.h>

#include <stdio.h>
#include <stdlib.h>

static void check(softsw_status status) {
  if (status == SOFTSW_OK) return;
  fprintf(stderr, "%s\n", softsw_message());
  exit(EXIT_FAILURE);
}

int main(void) {
  enum { rows = 8, columns = 10 };
  const char query[] = "ACGTTGCA";
  const char target[] = "ACGTCCTGCA";
  float scores[rows][columns];
  float posterior[rows][columns];
  float score;
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) scores[i][j] = query[i] == target[j] ? 4 : -4;
  }

  softsw_plan* plan;
  check(softsw_plan_create(SOFTSW_HOST, &plan));
  check(softsw_set_option(plan, "mode", "global"));
  check(softsw_set_number(plan, "gap_open", -5));
  check(softsw_set_number(plan, "gap_extend", -1));

  softsw_array array = {sizeof array, scores, SOFTSW_FLOAT32, 2, {rows, columns}, {0}};
  check(softsw_set_array(plan, "scores", &array));
  array.data = posterior;
  check(softsw_set_array(plan, "posterior", &array));
  array.data = &score;
  array.rank = 0;
  check(softsw_set_array(plan, "score", &array));
  check(softsw_run(plan));
  printf("score %.3f; the first letters match with probability %.3f\n", score, posterior[0][0]);

  softsw_alignment best = {.struct_size = sizeof best};
  check(softsw_decode(plan, "best", 1, 0));
  check(softsw_get_alignment(plan, 0, 0, &best));
  printf("best alignment %s\n", best.cigar);

  softsw_plan_destroy(plan);
  return EXIT_SUCCESS;
}
