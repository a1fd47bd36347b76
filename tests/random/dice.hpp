#pragma once

#include <cstdlib>
#include <initializer_list>
#include <random>
#include <string>

namespace fenceline::random {

/// Seeded choices that are the same with every standard library.
class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  int below(std::size_t limit) { return static_cast<int>(engine_() % limit); }
  bool one_in(std::size_t count) { return below(count) == 0; }
  std::string pick(std::initializer_list<std::string> options) {
    return options.begin()[below(options.size())];
  }

 private:
  std::mt19937 engine_;
};

/// The seeds that a test runs. FENCELINE_ROUNDS and FENCELINE_SEED set their number and the first of them.
struct Seeds {
  explicit Seeds(unsigned rounds)
      : first(setting("FENCELINE_SEED", 0)), end(first + setting("FENCELINE_ROUNDS", rounds)) {}

  [[nodiscard]] unsigned count() const { return end - first; }

  unsigned first;
  unsigned end;

 private:
  static unsigned setting(const char* name, unsigned otherwise) {
    const char* const text = std::getenv(name);
    return text == nullptr ? otherwise : std::stoul(text);
  }
};

}  // namespace fenceline::random
