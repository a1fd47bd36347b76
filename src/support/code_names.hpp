#pragma once

#include <string>
#include <string_view>

/// Shortens the names of functions and types, as C++ and Rust write them.
namespace fenceline {

/// "std::vector::push_back" for "std::vector<int, std::allocator<int> >::push_back".
std::string without_template_arguments(std::string_view name);

/// "Node" for "lockfree::Stack<int>::Node".
std::string unqualified(std::string_view type);

}  // namespace fenceline
