#include <fenceline/error.hpp>

#include "commands.hpp"

namespace fenceline::command {

void run_refines(const Arguments&) { throw Error("this command is not built yet"); }

}  // namespace fenceline::command
