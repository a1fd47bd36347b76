#pragma once

// SPIR-V brings a subgroup together again only where a whole `if`, loop or `switch` ends. So lanes that a
// `continue` or a `switch` has parted may stay apart until then, even where all come to one operation.

#include "parse/clike/translate/context.hpp"

namespace fenceline::parse::clike {

/// Tracks whether the lanes may be apart in one loop or `switch`. It emits nothing unless the statement
/// contains a subgroup operation.
class Convergence {
 public:
  /// To be constructed at the start of the statement.
  Convergence(Context& context, const Statement& statement);

  [[nodiscard]] bool is_tracked() const { return are_apart_.has_value(); }
  /// The lanes may be apart from here on, unless `way` is the same in all.
  void part_by(const Operand& way);
  /// To be called at the end of the statement. Makes the `id` of each subgroup operation in it true where the
  /// lanes may be apart. If they were not being tracked, it asks for the unit to be translated again.
  void finish();

 private:
  Context& context_;
  const Statement& statement_;
  std::size_t start_;
  std::optional<RegisterId> are_apart_;
};

}  // namespace fenceline::parse::clike
