#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/error.h"

namespace tenspool {

class WordReader {
 public:
  explicit WordReader(std::span<const int64_t> words) : words_(words) {}

  std::span<const int64_t> Take(int64_t count) {
    if (count < 0 || static_cast<size_t>(count) > words_.size()) {
      throw Error(TSP_INVALID_ARGUMENT, "The program ends too early.");
    }
    const auto taken = words_.first(count);
    words_ = words_.subspan(count);
    return taken;
  }

  int64_t Next() { return Take(1)[0]; }

  // The number of things to come, each of which takes at least a word.
  size_t Count() {
    const int64_t count = Next();
    WordReader(*this).Take(count);
    return count;
  }

  std::vector<int64_t> Copy(int64_t count) {
    const auto taken = Take(count);
    return {taken.begin(), taken.end()};
  }

 private:
  std::span<const int64_t> words_;
};

}  // namespace tenspool
