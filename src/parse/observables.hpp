#pragma once

#include <map>
#include <unordered_map>

#include "parse/condition.hpp"

namespace fenceline::parse {

/// Reads the names in a condition, and collects the registers and cells among them.
class Observables {
 public:
  Observables(Tokens& tokens, const ConditionNames& names, const Program& program);

  /// Whether states list what is read from now on.
  void set_listing(bool listing) { listing_ = listing; }

  /// A constant, an address, or the final value of a register or cell.
  Expr read_value();
  /// An entry of `locations`, where the name of an array or struct stands for all of its cells, and `*`
  /// for every local and every cell that has a name of its own.
  void read_location();
  /// herd7 writes `0:r0=x` for "r0 points to x". Reads such an `x`, if `left` is a pointer and `x` is not.
  std::optional<Expr> address_compared_with(const Expr& left);
  /// `right` as it is to be tested for equality with `left`. See `ConditionNames::compares_bits`.
  [[nodiscard]] Expr in_type_of(const Expr& left, Expr right) const;

  /// Sets `condition.observed`, registers first as in herd7, and renumbers the expressions to match.
  void finish(Condition& condition);

 private:
  struct Path {
    std::string name;
    Span span;
  };
  struct Entry {
    Observable observable;
    /// The thread, or past every thread for a shared cell.
    std::size_t rank;
  };

  [[nodiscard]] bool at_register() const;
  [[nodiscard]] std::optional<Value> constant(const std::string& name) const;
  [[nodiscard]] std::optional<Value> cell_named(const Path& path) const;
  /// The cells that are, or are part of, what `path` names.
  [[nodiscard]] std::vector<Value> cells_within(const Path& path) const;
  [[noreturn]] void unknown_location(const Path& path) const;

  void observe_everything();
  Expr observe_local(ThreadId thread, const std::string& name, Observable local);
  Path read_path();
  ThreadId read_thread();
  Expr read_register();
  Expr observe_cell(const std::string& name, Value address);
  Expr observe(Observable observable, std::size_t rank);

  Tokens& tokens_;
  const ConditionNames& names_;
  const Program& program_;
  /// 0 for a name that several workgroups' copies share.
  std::unordered_map<std::string_view, Value> cells_;
  std::vector<Entry> entries_;
  std::map<std::string, std::size_t> entry_named_;
  bool listing_ = true;
};

}  // namespace fenceline::parse
