#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "program/program.hpp"
#include "support/lexer.hpp"

namespace fenceline::parse::assembly {

/// The locations of a test. One exists once it is named, and holds 0 unless the test says otherwise.
class Memory {
 public:
  explicit Memory(Program& program) : program_(program) {}

  Value address_of(const Token& name);
  /// A scalar has no `length`. There may be fewer `values` than cells.
  void declare(const Token& name, std::optional<IntType> type, std::optional<std::size_t> length,
               const std::vector<Value>& values);

  /// An address is a number like any other, so the test's own numbers must not be mistaken for one. Call the
  /// first for each of them, and the second once all locations are known.
  void note_number(Value value, Span span);
  void refuse_numbers_like_addresses() const;

  /// What the test says of an object.
  struct Declaration {
    Span span;
    std::optional<IntType> type;
    bool is_array = false;
    bool has_values = false;
  };
  [[nodiscard]] const Declaration& declaration(std::size_t object) const { return declarations_[object]; }

 private:
  void add_cells(const Token& name, std::size_t count);

  Program& program_;
  std::unordered_map<std::string_view, std::size_t> objects_;
  std::vector<Declaration> declarations_;
  std::size_t cells_ = 0;
  /// The numbers that are no less than the first address.
  std::vector<std::pair<Value, Span>> large_numbers_;
};

}  // namespace fenceline::parse::assembly
