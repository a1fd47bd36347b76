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

/// Throws that if the command would write to a file that it reads, by whatever name or link. The exception
/// is `fix`, whose new test may replace the old one.
void refuse_overwriting(const Arguments& arguments, const Inputs& inputs, ModelCache& models);

}  // namespace fenceline::command
