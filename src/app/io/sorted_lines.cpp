#include "app/io/sorted_lines.hpp"

#include "app/io/input_file.hpp"

#include <algorithm>
#include <queue>
#include <utility>
#include <vector>

namespace softsw::io {
namespace {

using Take = std::function<void(const std::string&)>;

constexpr std::int64_t block_bytes = 1 << 14;
constexpr std::size_t most_merged = 64;

class Lines {
 public:
  Lines(const ScratchFile& file, const ByteRange& range) : file_(file), unread_(range) {}

  /// Returns false at the end.
  bool next(std::string& line) {
    for (line.clear(); line.empty() || line.back() != '\n';) {
      if (position_ == block_.size()) {
        if (unread_.first == unread_.end) return false;
        block_ = file_.read(unread_.first, std::min(block_bytes, unread_.end - unread_.first));
        unread_.first += std::int64_t(block_.size());
        position_ = 0;
      }
      const std::size_t end = std::min(block_.find('\n', position_), block_.size() - 1) + 1;
      line.append(block_, position_, end - position_);
      position_ = end;
    }
    return true;
  }

 private:
  const ScratchFile& file_;
  ByteRange unread_;
  std::string block_;
  std::size_t position_ = 0;
};

/// Sorted runs of lines, end to end in a file.
struct Runs {
  ScratchFile file;
  std::vector<ByteRange> ranges = {};

  /// `give` calls its argument with each line.
  void add(const std::function<void(const Take&)>& give) {
    const std::int64_t first = ranges.empty() ? 0 : ranges.back().end;
    std::int64_t end = first;
    std::string held;
    const auto flush = [&] {
      file.write(end, held);
      end += std::int64_t(held.size());
      held.clear();
    };
    give([&](const std::string& line) {
      if (std::int64_t((held += line).size()) >= block_bytes) flush();
    });
    flush();
    ranges.push_back({first, end});
  }

  /// From the run `first`, as many as are merged at once.
  void merge(std::size_t first, const Take& take) const {
    using Head = std::pair<std::string, std::size_t>;
    std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
    std::vector<Lines> readers;
    std::string line;
    for (std::size_t nth = 0; nth < std::min(most_merged, ranges.size() - first); ++nth) {
      if (readers.emplace_back(file, ranges[first + nth]).next(line)) heads.emplace(line, nth);
    }
    while (!heads.empty()) {
      const std::size_t nth = heads.top().second;
      take(heads.top().first);
      heads.pop();
      if (readers[nth].next(line)) heads.emplace(line, nth);
    }
  }
};

std::vector<std::string> next_sorted(Lines& lines, std::int64_t room) {
  std::vector<std::string> some;
  for (std::string line; room > 0 && lines.next(line); room -= std::int64_t(line.size()))
    some.push_back(line);
  std::sort(some.begin(), some.end());
  return some;
}

}  // namespace

void each_sorted_line(const ScratchFile& file, std::int64_t bytes, const std::string& folder,
                      const Take& take, std::int64_t room) {
  Lines lines(file, {0, bytes});
  std::vector<std::string> some;
  const auto give_some = [&](const Take& to) { std::for_each(some.begin(), some.end(), to); };
  if (bytes <= room) {
    some = next_sorted(lines, room);
    return give_some(take);
  }
  Runs runs{ScratchFile::unnamed(folder)};
  for (; !(some = next_sorted(lines, room)).empty(); some.clear()) runs.add(give_some);
  while (runs.ranges.size() > most_merged) {
    Runs longer{ScratchFile::unnamed(folder)};
    for (std::size_t first = 0; first < runs.ranges.size(); first += most_merged)
      longer.add([&](const Take& to) { runs.merge(first, to); });
    runs = std::move(longer);
  }
  runs.merge(0, take);
}

}  // namespace softsw::io
