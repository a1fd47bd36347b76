#pragma once

#include <cstddef>
#include <string>
#include <string_view>

/// Measures and cleans text that should be UTF-8. Each byte that is not valid UTF-8 counts as one character,
/// one column wide.
namespace fenceline {

std::size_t count_characters(std::string_view text);

/// The columns that `text` takes in a terminal: two for a Chinese character, none for a combining accent.
std::size_t display_width(std::string_view text);

/// The longest run of whole characters at the start of `text` that fits in `columns`.
std::string_view start_that_fits(std::string_view text, std::size_t columns);

/// `text` as one line that is safe to print: a tab or a line end becomes a blank. Any other control
/// character, and a byte that is not valid UTF-8, becomes '?'.
std::string printable(std::string_view text);

}  // namespace fenceline
