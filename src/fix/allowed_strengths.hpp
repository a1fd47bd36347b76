#pragma once

#include <vector>

#include "fix/strength.hpp"
#include "program/program.hpp"
#include "vocabulary/vocabulary.hpp"

namespace fenceline::fixes {

/// The language that a fix must keep to: that of the test, or WGSL.
enum class FixTarget : std::uint8_t { Own, WebGpu };

/// Whether an operation may be given subgroup scope. One that has it already may always keep it.
enum class SubgroupScope : std::uint8_t { Offered, Withheld };

/// The strengths that a test's language can express at each kind of place. What the model ignores, such as a
/// scope under `cpp20`, stays as typed. A new fence gets a safe default for it.
class AllowedStrengths {
 public:
  AllowedStrengths(const Program& program, Vocabulary vocabulary, SubgroupScope subgroup_scope);

  /// For a file of a real shader, whose `Program` has no code.
  void add_storage_classes(std::uint8_t classes) { classes_ |= classes; }

  [[nodiscard]] std::vector<Strength> of_operation(const OperationSite& site) const;
  [[nodiscard]] std::vector<Strength> of_declaration(const DeclarationSite& site) const;
  /// One list for each kind of fence that can be inserted, in the order in which they would stand.
  [[nodiscard]] std::vector<std::vector<Strength>> of_new_fences() const;

 private:
  [[nodiscard]] std::vector<Scope> scopes(Scope typed) const;
  [[nodiscard]] std::vector<Strength> ordered(const Mode& typed, const std::vector<Order>& orders,
                                              const std::vector<Scope>& scopes) const;
  void add_semantics(Mode mode, std::vector<Strength>& strengths) const;
  [[nodiscard]] std::vector<Strength> of_plain(const Mode& typed, bool reads, bool writes) const;
  [[nodiscard]] std::vector<Order> orders(const OperationSite& site) const;

  const Program& program_;
  const Notation& notation_;
  /// That of the model.
  Vocabulary vocabulary_;
  SubgroupScope subgroup_scope_;
  /// A bit for each storage class that the test accesses.
  std::uint8_t classes_ = 0;
  /// Those that the test uses, other than the generic one.
  std::vector<Proxy> proxies_;
};

}  // namespace fenceline::fixes
