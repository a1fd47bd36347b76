#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fenceline::ir {

/// "Ring<int>::push", for the symbol of a function or a variable of C++ or Rust. Any other stays as it is.
std::string demangled(std::string_view symbol);

/// "<lock::Guard<T> as core::ops::drop::Drop>::drop", if the symbol is in rustc's older form.
std::optional<std::string> rust_path_in(std::string_view symbol);

}  // namespace fenceline::ir
