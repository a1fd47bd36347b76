// Orders and fences as the Linux kernel spells them: each in a macro's name.

#include <fmt/format.h>

#include "fix/writer.hpp"

namespace fenceline::fixes {
namespace {

bool has_infix_operator(std::string_view pointer) {
  for (std::size_t at = 0; (at = pointer.find_first_of("+-?,=|^", at)) != std::string_view::npos; ++at) {
    if (pointer.substr(at, 2) != "->") return true;
  }
  return false;
}

}  // namespace

std::string spell_kernel_operation(const Program& program, const OperationSite& site, Order order) {
  if (site.kind == OperationSite::Kind::Fence) return kernel_fence_name(order);
  std::string_view name = program.source->text(site.name);
  const bool is_update = site.kind == OperationSite::Kind::Update;
  if (!is_update && !name.starts_with("atomic")) {
    if (site.kind == OperationSite::Kind::Load)
      return order == Order::Relaxed ? "READ_ONCE" : "smp_load_acquire";
    return order == Order::Relaxed ? "WRITE_ONCE" : "smp_store_release";
  }
  // An update with no suffix is fully ordered, and a load or store with none is unordered.
  const Order unmarked = is_update ? Order::SeqCst : Order::Relaxed;
  if (site.mode.order != unmarked) name = name.substr(0, name.rfind('_'));
  return order == unmarked ? std::string(name) : fmt::format("{}_{}", name, c_order_word(order));
}

std::string kernel_fence_name(Order order) {
  return order == Order::Acquire ? "smp_rmb" : order == Order::Release ? "smp_wmb" : "smp_mb";
}

void rewrite_kernel_operation(TextEditor& editor, const OperationSite& site, Order order) {
  const std::string name = spell_kernel_operation(editor.program, site, order);
  const bool took_variable = editor.text(site.name).ends_with("_ONCE");
  editor.replace(site.name, name, site.whole);
  if (took_variable == name.ends_with("_ONCE")) return;
  // One of the two takes a variable, and the other its address.
  const Span object = site.arguments.front();
  const std::string_view text = editor.text(object);
  const bool is_one_operand = !has_infix_operator(text);
  if (text.starts_with(took_variable ? '*' : '&') && (took_variable || is_one_operand))
    return editor.replace({object.begin, object.begin + 1}, "", site.whole);
  const bool needs_brackets = !took_variable && !is_one_operand;
  editor.insert(object.begin, took_variable ? "&" : needs_brackets ? "*(" : "*", site.whole);
  if (needs_brackets) editor.insert(object.end, ")", site.whole);
}

}  // namespace fenceline::fixes
