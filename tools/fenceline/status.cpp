#include "status.hpp"

#include <array>
#include <new>
#include <system_error>

namespace fenceline::command {

Status status_of(const Result& result) {
  if (result.has_violation()) return Status::Violation;
  return result.has_unknown() ? Status::Unknown : Status::Fine;
}

int exit_code(Status status) {
  constexpr std::array<int, 4> codes = {0, 3, 1, 2};
  return codes[static_cast<std::size_t>(status)];
}

Error in_file(const Error& error, const std::string& file) {
  return error.position().file.empty() ? Error(error.message(), {file}) : error;
}

Error current_error(const std::string& file) {
  try {
    throw;
  } catch (const Error& error) {
    return in_file(error, file);
  } catch (const std::exception& error) {
    return Error(InternalError(error.what()).message(), {file});
  }
}

bool is_out_of_memory() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return true;
  } catch (const std::system_error& error) {
    // Starting a thread fails with "try again" when there is no room for its stack.
    return error.code() == std::errc::resource_unavailable_try_again ||
           error.code() == std::errc::not_enough_memory;
  } catch (...) {
    return false;
  }
}

}  // namespace fenceline::command
