#include "support/code_names.hpp"

namespace fenceline {

std::string without_template_arguments(std::string_view name) {
  std::string rest;
  int depth = 0;
  // Rust writes a method as `<Type<T>>::name`, or `<Type<T> as Trait>::name`.
  const std::size_t start = name.starts_with('<') ? 1 : 0;
  for (std::size_t at = start; at < name.size(); ++at) {
    if (start == 1 && depth == 0 && name[at] == '>') continue;
    if (start == 1 && depth == 0 && name.substr(at).starts_with(" as ")) ++depth;
    if (depth == 0 && rest.ends_with("operator")) return rest.append(name.substr(at));
    if (name[at] == '<') ++depth;
    if (depth == 0) rest += name[at];
    if (name[at] == '>' && depth > 0 && name[at - 1] != '-') --depth;
  }
  return rest;
}

std::string unqualified(std::string_view type) {
  const std::string name = without_template_arguments(type);
  const std::size_t scope = name.rfind("::");
  return scope == std::string::npos ? name : name.substr(scope + 2);
}

}  // namespace fenceline
