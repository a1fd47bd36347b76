#pragma once

#include <vector>

#include "fix/edit_point.hpp"

namespace fenceline::fixes {

/// The program that the candidate's text would be, made from the code alone. It has no placeholders and no
/// sites. Its origins are in the text as typed, where a new fence has an empty span beside its statement.
/// `editable` comes from `parse::for_editing`, and `points` are its edit points.
Program edit_code(const Program& editable, const std::vector<EditPoint>& points, const Candidate& candidate);

}  // namespace fenceline::fixes
