#pragma once

#include <functional>

#include "cat/model.hpp"

namespace fenceline::cat {

enum class Truth : std::uint8_t { No, Maybe, Yes };

/// Whether an event is in the set, as far as that follows from which tags it has.
Truth is_member(const Model& model, NodeId set, const std::function<Truth(Tag)>& has);

}  // namespace fenceline::cat
