#pragma once

#include <fenceline/test.hpp>

#include "program/traits.hpp"

namespace fenceline::parse {

Traits traits_of(Language language);

}  // namespace fenceline::parse
