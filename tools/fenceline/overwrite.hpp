#pragma once

#include <fenceline/error.hpp>
#include <fenceline/fix.hpp>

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

/// Throws `WouldOverwrite` if `fix` would write the patch of a program, with these changes, over its source.
void refuse_patch_over_source(const Arguments& arguments, const std::vector<Change>& changes);

}  // namespace fenceline::command
