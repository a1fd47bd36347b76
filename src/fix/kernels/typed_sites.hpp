#pragma once

#include <map>
#include <vector>

#include "fix/kernels/loaded_lines.hpp"
#include "fix/patch/code_file.hpp"
#include "program/sites.hpp"

/// The orders, scopes and qualifiers that are typed in a file of CUDA or GLSL.
namespace fenceline::fixes {

using LinesOfFile = std::map<int, LoadedLine>;

/// The entries of the lines that the span has a part of.
std::vector<const LoadedLine*> lines_under(const Source& source, Span span, const LinesOfFile& lines);
/// Those that the call may have become. Two calls of one kind on one line cannot be told apart.
std::vector<LoadedLine::Operation> operations_of(const Source& source, const OperationSite& site,
                                                 const LinesOfFile& lines);

/// The calls that have become atomic operations or fences, each with one mode. In GLSL, barriers too.
std::vector<OperationSite> cuda_operations(const CodeFile& file, const LinesOfFile& lines);
std::vector<OperationSite> glsl_operations(const CodeFile& file, const LinesOfFile& lines);

/// Each `cuda::thread_scope_block` and the like, but for the arguments of fences, barriers and pipelines. Its
/// `type` is the template that it is an argument of, if it is one.
std::vector<DeclarationSite> cuda_scopes(const CodeText& code, const std::vector<OperationSite>& operations);
/// The buffers and the images.
std::vector<DeclarationSite> glsl_declarations(const CodeText& code);

}  // namespace fenceline::fixes
