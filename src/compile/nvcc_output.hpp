#pragma once

#include <map>
#include <set>

#include "compile/system.hpp"

/// What can be read from the files that nvcc makes on its way.
namespace fenceline::compile {

/// The files that the line markers of preprocessed text name, as they spell them.
std::set<std::string> files_marked_in(std::string_view preprocessed);

bool declares_main(std::string_view preprocessed);

/// By each kernel's symbol, from the kernels as C.
std::map<std::string, Words> parameter_names_in(std::string_view kernels);

/// The compute capability of a `.target`, such as 90.
int architecture_of(std::string_view ptx);

/// nvcc gives the function that launches a kernel the kernel's own line. This moves such functions, and all
/// other stubs, to a file in `folder`, so that a launch is reported where the user has written it.
std::string with_stubs_in(std::string_view folder, std::string_view host_code);

}  // namespace fenceline::compile
