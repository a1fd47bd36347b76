#pragma once

#include <fenceline/error.hpp>
#include <fenceline/result.hpp>

#include <string>

namespace fenceline::command {

/// The status of a run is the last of these that any of its tests has.
enum class Status { Fine, Unknown, Violation, Error };

Status status_of(const Result& result);
int exit_code(Status status);

/// `error`, with `file` as its position if it has none.
Error in_file(const Error& error, const std::string& file);
/// The exception that is being handled, as an error about `file`.
Error current_error(const std::string& file);
/// Whether the exception that is being handled means that memory has run out.
bool is_out_of_memory();

}  // namespace fenceline::command
