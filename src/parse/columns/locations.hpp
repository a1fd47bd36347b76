#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "program/program.hpp"
#include "support/lexer.hpp"

namespace fenceline::parse {

/// The shared memory of an assembly test. A location exists once it is named, and holds 0 unless the test
/// says otherwise. It has 64 bits, unless an access gives it a type.
class Locations {
 public:
  explicit Locations(Program& program) : program_(program) {}

  [[nodiscard]] std::optional<Value> find(std::string_view name) const;
  /// With no value, it may start with any.
  void initialise(const Token& name, std::optional<Value> value);
  /// `own_reference` is false for a proxy's alias, which is the same virtual address.
  void alias(const Token& name, const Token& target, bool own_reference);

  Access access(const Token& name, const Mode& mode, std::optional<IntType> type);
  /// Records that only one CTA or cluster may use the location, since each would have its own.
  void keep_within(const Token& name, Scope level, const Placement& user);
  /// Gives each access the type that its location ended up with.
  void settle_types();

 private:
  struct Name {
    std::size_t object;
    int reference = 0;
  };
  struct Use {
    bool initialised = false;
    bool typed = false;
    std::optional<int> workgroup;
    std::optional<int> cluster;
  };

  Name declare(const Token& name);

  Program& program_;
  std::unordered_map<std::string_view, Name> names_;
  std::vector<Use> uses_;
  int references_ = 0;
};

/// `value` as a value of `type`.
Expr convert(Expr value, IntType type);

}  // namespace fenceline::parse
