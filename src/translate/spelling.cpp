#include "translate/spelling.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "parse/columns/modifiers.hpp"

namespace fenceline::columns {
namespace {

/// The modifiers of one instruction, from the labels of its events.
class Modifiers {
 public:
  Modifiers(const EventLabel& first, const EventLabel& last) : first_(first), last_(last) {}

  [[nodiscard]] bool has(Tag tag) const { return first_.tags.has(tag) || last_.tags.has(tag); }

  [[nodiscard]] std::string of_ptx() {
    add(parse::name_of(parse::ptx_orders, has(Tag::SeqCst) ? Order::SeqCst
                                          : has(Tag::Weak) ? Order::Plain
                                                           : order()));
    add(parse::name_of(parse::ptx_scopes, first_.scope));
    return text_;
  }

  [[nodiscard]] std::string of_vulkan() {
    const bool is_atomic = has(Tag::Atomic);
    add("atom", is_atomic);
    add(parse::name_of(parse::vulkan_orders, order()));
    add("av", !is_atomic && has(Tag::Available));
    add("vis", !is_atomic && has(Tag::Visible));
    add("nonpriv", !is_atomic && has(Tag::NonPrivate) && first_.scope == Scope::None);
    add(parse::name_of(parse::vulkan_scopes, first_.scope));
    for (int i = 0; i < 4; ++i) add(parse::vulkan_storage_classes[i].name, has(Tag::Class0 + i));
    for (int i = 0; i < 4; ++i) add(parse::vulkan_semantics[i].name, has(Tag::Semantics0 + i));
    add("semav", has(Tag::MakeAvailable));
    add("semvis", has(Tag::MakeVisible));
    return text_;
  }

 private:
  [[nodiscard]] Order order() const {
    if (has(Tag::AcqRel) || (has(Tag::Acquire) && has(Tag::Release))) return Order::AcqRel;
    return has(Tag::Acquire) ? Order::Acquire : has(Tag::Release) ? Order::Release : Order::Relaxed;
  }
  void add(std::string_view word, bool applies = true) {
    if (applies && !word.empty()) text_.append(".").append(word);
  }

  const EventLabel& first_;
  const EventLabel& last_;
  std::string text_;
};

}  // namespace

std::string type_suffix(IntType type) {
  if (type == long_type) return "";
  return type == bool_type ? ".pred" : fmt::format(".{}{}", type.is_signed ? 's' : 'u', type.bits);
}

std::string spell_fence(const EventLabel& label, Vocabulary vocabulary) {
  Modifiers modifiers(label, label);
  return vocabulary == Vocabulary::Ptx ? "fence" + modifiers.of_ptx() : "membar" + modifiers.of_vulkan();
}

std::string spell_access(const InstructionLabels& labels, Vocabulary vocabulary, std::string_view function) {
  const EventLabel& first = labels.first ? *labels.first : labels.write.value();
  Modifiers modifiers(first, labels.write ? *labels.write : first);
  const bool in_ptx = vocabulary == Vocabulary::Ptx;
  if (in_ptx && modifiers.has(Tag::Texture)) return "ld.global.nc";
  const std::string words = in_ptx ? modifiers.of_ptx() : modifiers.of_vulkan();
  if (!labels.first || !labels.write) return (labels.first ? "ld" : "st") + words;
  if (in_ptx) return fmt::format("{}{}.{}", modifiers.has(Tag::Reduction) ? "red" : "atom", words, function);
  const bool fails_relaxed =
      labels.failed_read && first.tags.has(Tag::Acquire) && !labels.failed_read->tags.has(Tag::Acquire);
  return fmt::format("rmw{}.{}{}", words, function, fails_relaxed ? ".fail_relaxed" : "");
}

std::string spell_control_barrier(const EventLabel& label) {
  return "cbar" + Modifiers(label, label).of_vulkan();
}

std::string lay_out(const std::vector<std::vector<std::string>>& columns) {
  std::size_t height = 0;
  for (const std::vector<std::string>& cells : columns) height = std::max(height, cells.size());
  std::vector<std::string> rows(height);
  for (const std::vector<std::string>& cells : columns) {
    const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size();
    for (std::size_t row = 0; row < height; ++row) {
      rows[row] += fmt::format(" {:<{}} {}", row < cells.size() ? cells[row] : "", width,
                               &cells == &columns.back() ? ";\n" : "|");
    }
  }
  std::string text;
  for (const std::string& row : rows) text += row;
  return text;
}

}  // namespace fenceline::columns
