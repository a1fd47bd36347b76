#pragma once

#include <fenceline/error.hpp>

#include "arguments.hpp"
#include "inputs.hpp"
#include "model_cache.hpp"

namespace fenceline::command {

/// Nothing may be written after this error, not even the error itself as JSON.
class WouldOverwrite : public Error {
 public:
  using Error::Error;
};

/// Throws `WouldOverwrite` if the command would write to a file that it reads, by whatever name or link.
/// Only `fix` may do so, to replace the old test with the new one.
void refuse_overwriting(const Arguments& arguments, const Inputs& inputs, ModelCache& models);

}  // namespace fenceline::command
