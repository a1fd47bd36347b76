#pragma once

#include <map>
#include <set>
#include <string>

#include "program/program.hpp"

namespace fenceline::columns {

/// Throws `NotExpressible`.
[[noreturn]] void refuse(const Program& program, Span span, std::string_view what,
                         std::string_view advice = {});

/// Gives out identifiers, each once.
class NamePool {
 public:
  /// As close to `wanted` as can be: "a[1].next" becomes "a_1_next".
  std::string take(std::string_view wanted);
  /// The first free one of r0, r1, ...
  std::string take_register();

 private:
  std::set<std::string> taken_;
  int next_register_ = 0;
};

/// The cells that a translation uses.
class LocationNames {
 public:
  explicit LocationNames(const Program& program);

  /// Refuses, at `span`, a cell that a column cannot have.
  const std::string& use(const Expr& address, Span span);
  /// "x=0;" for each that was used.
  [[nodiscard]] std::vector<std::string> declarations() const;
  /// It has the names of all cells.
  [[nodiscard]] const NamePool& pool() const { return pool_; }

 private:
  const Program& program_;
  NamePool pool_;
  std::map<Value, std::string> names_;
  std::set<Value> used_;
};

}  // namespace fenceline::columns
