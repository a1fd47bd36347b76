#pragma once

#include "spirv/test_header.hpp"

namespace fenceline::spirv {

/// The first bytes of a variable. The rest are 0.
struct Contents {
  std::string bytes;
  /// The elements that a runtime array at its end has been given.
  std::uint64_t length = 0;

  void write(std::uint64_t offset, const Type& leaf, std::uint64_t value);
};

/// The values that the user gives, with `--set` or in a test's comments. All of these throw `Error`.
class Settings {
 public:
  Settings(const Module& module, const ParseOptions& options, const TestHeader& header)
      : module_(module), values_(options.values), header_(header) {}

  /// The names of one thing. The first is the one that no other thing has, and the last the one to suggest.
  using Names = std::vector<std::string>;

  /// The bits of a specialization constant.
  std::optional<std::uint64_t> scalar(Id id, const Names& names, const Type& type);
  /// One to three positive numbers.
  std::optional<machine::Triple> sides(const Names& names, unsigned most_axes);
  /// Writes the values that have one of these names, leaf by leaf. Says whether there were any. `allocate`
  /// makes the buffer that the word "buffer" asks for.
  bool fill(const Names& names, const Type& type, std::uint64_t offset, Contents& contents,
            const std::function<machine::Address()>& allocate);
  /// The same, from an `@Input`.
  bool fill(Id id, const Type& type, Contents& contents);

  /// Complains of a name that nothing has.
  void finish() const;

 private:
  using Entry = std::pair<const std::string, std::vector<std::string>>;

  const Entry* take(const Names& names);
  [[nodiscard]] std::uint64_t parse(const Entry& entry, std::size_t index, const Type& leaf) const;
  [[nodiscard]] std::uint64_t parse(const Initial& initial, const Type& leaf) const;
  void fill(const Initial& initial, const Type& type, std::uint64_t offset, Contents& contents) const;

  const Module& module_;
  const std::map<std::string, std::vector<std::string>>& values_;
  const TestHeader& header_;
  /// For each name that was given, the thing that has it.
  std::map<std::string, std::string> owners_;
  std::set<std::string> offered_;
  std::set<Id> used_inputs_;
};

}  // namespace fenceline::spirv
