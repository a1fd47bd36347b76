#pragma once

#include <string>
#include <vector>

#include "ptx/data_type.hpp"

/// What the source calls the symbols of C++. Any other symbol stays as it is.
namespace fenceline::ptx {

/// "scan::reduce<float>", with no return type and no parameters.
std::string function_name(std::string_view symbol);
/// "reduce", of that name.
std::string bare_name(std::string_view name);
/// "slots", also for a variable of a function.
std::string variable_name(std::string_view symbol);

/// A parameter, as the symbol of its function tells it.
struct SourceType {
  bool is_pointer = false;
  /// Its own, or that of what it points to, if that is a number.
  std::optional<DataType> number;
};
std::vector<SourceType> parameter_types(std::string_view symbol);

}  // namespace fenceline::ptx
