#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fenceline {

/// The end of a message about a misspelt `word`: "; did you mean 'NAME'?" with the closest of `names`, or
/// nothing if none is close.
std::string suggest(std::string_view word, const std::vector<std::string>& names);

}  // namespace fenceline
