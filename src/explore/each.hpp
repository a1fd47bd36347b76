#pragma once

#include "explore/search/subject.hpp"

namespace fenceline::explore {

/// See `questions::Engine::each_execution`.
bool visit_each(const Subject& subject, const questions::Ends& ending,
                const questions::Engine::Visitor& visit);

}  // namespace fenceline::explore
