// Why g++ is given -fstack-reuse=none. No reference here outlives its object, yet without that flag
// g++ 12 at -O2 makes this program fail on arm64.
//
// The two temporaries in `fill` share a stack slot. The compiler drops the second one's store,
// since the slot holds that value already, and then moves the load ahead of the first one's store,
// since the two types cannot alias.

using Floats = float __attribute__((vector_size(8)));
using Integers = long __attribute__((vector_size(16)));

struct Number {
  Floats mantissa;
  Integers exponent;
};

struct Gap {
  Number open;
  Number extend;
};

struct Steps {
  Number down;
  Number across;
};

struct Loader {
  Gap gap;
  Steps steps;
};

static inline Number doubled(const Number& given) {
  Number twice;
  twice.mantissa = given.mantissa * 2;
  twice.exponent = given.exponent + 1;
  return twice;
}

static inline Gap gap_of(const Number& open) { return {open, open}; }
static inline Steps steps_of(const Gap& gap) { return {gap.open, gap.open}; }

__attribute__((noinline)) void fill(Loader& loader, const Number& given) {
  const Number open = doubled(given);
  loader.gap = gap_of(open);
  loader.steps = steps_of(loader.gap);
}

int main() {
  Loader loader{};
  fill(loader, {Floats{1, 2}, Integers{3, 4}});
  return loader.steps.across.mantissa[1] == 4 ? 0 : 1;
}
