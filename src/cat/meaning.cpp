#include "cat/meaning.hpp"

#include <fmt/format.h>

namespace fenceline::cat {

using Type = Meaning::Type;

std::string_view describe(Type type) {
  constexpr auto words =
      std::to_array<std::string_view>({"a set or a relation", "a set", "a relation", "a tuple", "a function",
                                       "a procedure", "a function", "a tag", "a set of values"});
  if (type <= Type::Collection) return words[static_cast<std::size_t>(type)];
  return "a value that differs with each execution, which only 'map', 'linearisations', 'cross' and 'with' "
         "can go through";
}

Error Place::mismatch(std::string_view wanted, Type found) const {
  return error(fmt::format("expected {}, found {}", wanted, describe(found)));
}

Type unify(Type wanted, Type found, Place place) {
  if (found <= Type::Relation && (wanted == found || wanted == Type::Either || found == Type::Either)) {
    return std::max(wanted, found);
  }
  const std::string_view hint =
      wanted == Type::Relation && found == Type::Set   ? "; write [S] for the identity on a set S"
      : wanted == Type::Set && found == Type::Relation ? "; domain and range give its ends"
                                                       : "";
  throw place.error(fmt::format("expected {}, found {}{}", describe(wanted), describe(found), hint));
}

}  // namespace fenceline::cat
