#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <fenceline/fenceline.hpp>

#include <functional>
#include <string>

namespace fenceline {

/// `piece` for each number from 1 to `count`, with `{0}` as that number and `{1}` as the one before.
inline std::string numbered(std::string_view piece, std::size_t count) {
  std::string text;
  for (std::size_t i = 1; i <= count; ++i) text += fmt::format(fmt::runtime(piece), i, i - 1);
  return text;
}

/// Expects `use` to accept the size `inside`, and to refuse `outside` with an error that has `mention`.
inline void expect_limit(std::size_t inside, std::size_t outside, const std::string& mention,
                         const std::function<void(std::size_t)>& use) {
  use(inside);
  try {
    use(outside);
    ADD_FAILURE() << outside << " was accepted";
  } catch (const Error& error) {
    EXPECT_THAT(error.message(), testing::HasSubstr(mention));
  }
}

}  // namespace fenceline
