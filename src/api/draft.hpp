#pragma once

#include <fenceline/builder.hpp>

#include <algorithm>
#include <map>
#include <set>

#include "vocabulary/labels.hpp"

namespace fenceline::build {

bool is_identifier(const std::string& name);
/// Throws `Error` unless the user may give `name` to `what`, such as "a register".
void require_good_name(const std::string& name, std::string_view what);
/// Throws `Error` for `Order::Plain`.
void require_order(Order order);

/// What a `TestBuilder` has collected.
struct Draft {
  struct Thread {
    std::optional<std::pair<unsigned, unsigned>> block_and_device;
    std::optional<unsigned> subgroup;
    std::string code;
    /// In place of `code`, in a test with columns.
    std::vector<std::string> cells;
    std::vector<std::string> registers;
    /// How many of them are named r0, r1, ...
    std::size_t numbered = 0;
    std::size_t depth = 1;
    /// How many labels and temporaries its column has.
    std::size_t made_up = 0;
  };

  std::string name;
  Vocabulary vocabulary = Vocabulary::C;
  std::map<std::string, int> locations;
  /// The declaration of each alias, by its name.
  std::vector<std::pair<std::string, std::string>> aliases;
  std::vector<Thread> threads;
  bool cuda = false;
  std::vector<std::string> observed;
  std::string filters;
  std::string condition;
  /// The name of each register and location, which its terms point to.
  std::set<std::shared_ptr<const std::string>> declarations;

  std::shared_ptr<const std::string> declare(const std::string& variable) {
    return *declarations.insert(std::make_shared<const std::string>(variable)).first;
  }
  [[nodiscard]] bool has_all(const std::vector<std::shared_ptr<const std::string>>& uses) const {
    return std::ranges::all_of(uses, [&](const auto& use) { return declarations.contains(use); });
  }
  [[nodiscard]] bool has_columns() const { return vocabulary != Vocabulary::C; }
  [[nodiscard]] bool has_location(const std::string& wanted) const {
    return locations.contains(wanted) ||
           std::ranges::any_of(aliases, [&](const auto& alias) { return alias.first == wanted; });
  }
  /// The first block after the last one that is named. Threads that are not placed take those from there on.
  [[nodiscard]] std::uint64_t free_block() const;
};

/// Appends to one thread of a PTX or Vulkan test. Its terms have been checked to be the thread's own.
class ColumnWriter {
 public:
  ColumnWriter(Draft& draft, std::size_t index) : draft_(draft), index_(index) {}

  void add(const std::string& mnemonic, const std::vector<std::string>& operands = {});
  /// A name that the thread does not have yet.
  std::string make_up(const std::string& stem);
  /// A constant or a register with the value, after the cells that compute it.
  std::string operand(const Term& term);

  /// Adds any fence that must come first, and gives the mnemonic of the access.
  std::string access(OperationShape::Kind kind, Order order, Scope scope, std::string_view function = {},
                     Order failure = Order::Relaxed);
  void fence(Order order, Scope scope);
  void barrier();

 private:
  Draft& draft_;
  std::size_t index_;
};

/// All of a PTX or Vulkan test but its condition.
std::string write_columns(const Draft& draft);

}  // namespace fenceline::build
