#pragma once

#include <fenceline/translate.hpp>

#include "program/program.hpp"

namespace fenceline::cpus {

/// Writes what the mapping for a CPU makes of a C or C++ litmus test. Throws `NotExpressible`.
TranslatedTest write_test(const Program& program, Vocabulary cpu);

}  // namespace fenceline::cpus
