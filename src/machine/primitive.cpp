#include "machine/primitive.hpp"

#include <algorithm>
#include <array>

namespace fenceline::machine {

Primitive primitive_named(std::string_view symbol) {
  constexpr std::string_view prefix = "fenceline_";
  // clang-format off
  constexpr auto names = std::to_array<std::string_view>({
      "", "fail", "memory_error", "refuse", "discard", "exit", "end_thread", "choose", "by_chance",
      "incomplete", "allocate", "free", "new", "delete", "size_of", "try_copy", "try_fill", "companion",
      "thread", "new_thread", "send", "receive", "unwind", "note_throw", "wait_at_last_read", "note_sleep",
      "watch", "is_watched",
      "launch", "enqueue", "after_both", "await", "has_awaited", "device_symbol", "set_reach", "reach_of",
      "name_after"});
  // clang-format on
  static_assert(names.size() == static_cast<std::size_t>(Primitive::NameAfter) + 1);
  if (!symbol.starts_with(prefix)) return Primitive::None;
  const auto* const name = std::ranges::find(names, symbol.substr(prefix.size()));
  return name == names.end() ? Primitive::None : static_cast<Primitive>(name - names.begin());
}

}  // namespace fenceline::machine
