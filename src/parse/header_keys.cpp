#include "parse/header_keys.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fenceline/suggest.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

namespace fenceline::parse {
namespace {

const std::vector<std::string>& hardware_keys() {
  static const std::vector<std::string> keys = {"Scheduler", "SubgroupScheduler", "Lockstep", "SubgroupSize"};
  return keys;
}

class KeyLine {
 public:
  KeyLine(const Source& source, Span key, Span value) : source_(source), key_(key), value_(value) {}

  template <typename T>
  void set(std::optional<T>& target, T value) const {
    if (target) throw source_.error(key_, fmt::format("{} is given twice", source_.text(key_)));
    target = value;
  }

  [[nodiscard]] Scheduler scheduler() const {
    return static_cast<Scheduler>(choice({scheduler_names.begin(), scheduler_names.end()}));
  }

  [[nodiscard]] bool yes_or_no() const { return choice({"yes", "no", "true", "false"}) % 2 == 0; }

  [[nodiscard]] int size() const {
    const std::string_view text = source_.text(value_);
    int size = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
    if (error != std::errc() || end != text.data() + text.size() || size < 1 || size > largest_subgroup_size)
      refuse(fmt::format("a whole number from 1 to {}", largest_subgroup_size));
    return size;
  }

 private:
  [[nodiscard]] std::size_t choice(const std::vector<std::string>& names) const {
    const auto found = std::ranges::find(names, source_.text(value_));
    if (found == names.end())
      refuse(fmt::format("one of {}", fmt::join(names, ", ")), suggest(source_.text(value_), names));
    return found - names.begin();
  }

  [[noreturn]] void refuse(const std::string& wanted, const std::string& hint = {}) const {
    throw source_.error(value_, fmt::format("{} takes {}, not '{}'{}", source_.text(key_), wanted,
                                            source_.text(value_), hint));
  }

  const Source& source_;
  Span key_;
  Span value_;
};

}  // namespace

bool is_about_hardware(std::string_view key) {
  std::string letters;
  for (const unsigned char c : key) {
    if (std::isalpha(c) != 0) letters += static_cast<char>(std::tolower(c));
  }
  constexpr std::array topics = {"sched", "subgroup", "lockstep", "warp", "wavesize", "lanes"};
  return !suggest(key, hardware_keys()).empty() || std::ranges::any_of(topics, [&](const char* topic) {
    return letters.find(topic) != std::string::npos;
  });
}

void read_assumption(const Source& source, Span key, Span value, Assumptions& assumptions) {
  const KeyLine line(source, key, value);
  const std::string_view name = source.text(key);
  if (name == "Scheduler") return line.set(assumptions.scheduler, line.scheduler());
  if (name == "SubgroupScheduler") return line.set(assumptions.subgroup_scheduler, line.scheduler());
  if (name == "Lockstep") return line.set(assumptions.lockstep, line.yes_or_no());
  if (name == "SubgroupSize") return line.set(assumptions.subgroup_size, line.size());
  throw source.error(key, fmt::format("'{}' is not one of the keys {}{}", name,
                                      fmt::join(hardware_keys(), ", "), suggest(name, hardware_keys())));
}

}  // namespace fenceline::parse
