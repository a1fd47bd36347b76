#pragma once

#include <vector>

#include "fix/setting.hpp"
#include "program/program.hpp"
#include "vocabulary/vocabulary.hpp"

namespace fenceline::repair {

/// The settings that a test's language can express at each kind of place.
class Menu {
 public:
  /// Without `offers_subgroup`, only what has that scope already may have it.
  Menu(const Program& program, Vocabulary vocabulary, bool offers_subgroup);

  [[nodiscard]] std::vector<Setting> of_operation(const OperationSite& site) const;
  [[nodiscard]] std::vector<Setting> of_declaration(const DeclarationSite& site) const;
  /// One list for each kind of fence that can be inserted, in the order in which they would stand.
  [[nodiscard]] std::vector<std::vector<Setting>> of_new_fences() const;

 private:
  [[nodiscard]] std::vector<Scope> scopes(Scope typed) const;
  [[nodiscard]] std::vector<Setting> ordered(const Mode& typed, const std::vector<Order>& orders,
                                             const std::vector<Scope>& scopes) const;
  void add_semantics(Mode mode, std::vector<Setting>& settings) const;
  [[nodiscard]] std::vector<Setting> of_plain(const Mode& typed, bool reads, bool writes) const;
  [[nodiscard]] std::vector<Order> orders(const OperationSite& site) const;

  const Program& program_;
  bool sees_scopes_;
  bool sees_classes_;
  bool offers_subgroup_;
  /// A bit for each storage class that the test accesses.
  std::uint8_t classes_ = 0;
  std::vector<Proxy> proxies_;
};

}  // namespace fenceline::repair
