// Vulkan's memory instructions. Khronos's format has the same modifiers, and shares `finish_vulkan_mode`.

#include "parse/columns/instructions.hpp"
#include "parse/columns/modifiers.hpp"

namespace fenceline::parse {
namespace {

using Kind = OperationSite::Kind;

Order take_order(Mnemonic& mnemonic, bool atomic) {
  const bool both = mnemonic.take("acq_rel");
  const bool acquire = mnemonic.take("acq") || both;
  const bool release = mnemonic.take("rel") || both;
  if (acquire) return release ? Order::AcqRel : Order::Acquire;
  if (release) return Order::Release;
  return atomic ? Order::Relaxed : Order::Plain;
}

void check_semantics(const Mnemonic& mnemonic, Order order, const VulkanMode& vulkan) {
  if (vulkan.make_available && !releases(order)) mnemonic.refuse("semav", "needs a release: add '.rel'");
  if (vulkan.make_visible && !acquires(order)) mnemonic.refuse("semvis", "needs an acquire: add '.acq'");
  for (const auto& word : vulkan_semantics) {
    if ((vulkan.semantics & word.meaning) != 0 && order <= Order::Relaxed)
      mnemonic.refuse(word.name, "says what an order covers, but there is none: add '.acq' or '.rel'");
  }
}

void check_access(const Mnemonic& mnemonic, VulkanOperation operation, const Mode& mode, bool atomic) {
  const std::string_view order = name_of(vulkan_orders, mode.order);
  if (operation == VulkanOperation::Load && releases(mode.order))
    mnemonic.refuse(order, "is not an order of a load, which cannot release");
  if (operation == VulkanOperation::Store && acquires(mode.order))
    mnemonic.refuse(order, "is not an order of a store, which cannot acquire");
  if (!atomic && mode.order != Order::Plain) mnemonic.refuse(order, "needs an atomic access: add '.atom'");
}

AccessForm finish_access(Mnemonic& mnemonic, VulkanOperation operation) {
  const std::optional<IntType> type = mnemonic.take("pred") ? bool_type : take_type(mnemonic);
  return {finish_vulkan_mode(mnemonic, operation), type};
}

void load(Mnemonic& mnemonic, Column& column) {
  read_load(mnemonic, column, finish_access(mnemonic, VulkanOperation::Load));
}

void store(Mnemonic& mnemonic, Column& column) {
  read_store(mnemonic, column, finish_access(mnemonic, VulkanOperation::Store));
}

void update(Mnemonic& mnemonic, Column& column) {
  const Function function = mnemonic.head() == "cas"
                                ? Function::CompareExchange
                                : take_update_function(mnemonic).value_or(Function::Exchange);
  const bool fails_relaxed = function == Function::CompareExchange && mnemonic.take("fail_relaxed");
  AccessForm form = finish_access(mnemonic, VulkanOperation::Update);
  form.fails_relaxed = fails_relaxed;
  read_update(mnemonic, column, form, function, false);
}

void memory_barrier(Mnemonic& mnemonic, Column& column) {
  const Mode mode = finish_vulkan_mode(mnemonic, VulkanOperation::MemoryBarrier);
  column.emit(Fence{.mode = mode}, Kind::Fence, mnemonic, mode);
}

void control_barrier(Mnemonic& mnemonic, Column& column) {
  const Mode mode = finish_vulkan_mode(mnemonic, VulkanOperation::ControlBarrier);
  Barrier barrier = read_barrier_operands(column);
  barrier.mode = mode;
  column.emit(std::move(barrier), Kind::Barrier, mnemonic, mode);
}

template <Fence::Kind kind>
void device_domain(Mnemonic& mnemonic, Column& column) {
  mnemonic.finish();
  column.emit(Fence{kind, {.vulkan = VulkanMode{}}});
}

constexpr auto vulkan_instructions = std::to_array<Word<void (*)(Mnemonic&, Column&)>>(
    {{"ld", load},
     {"st", store},
     {"rmw", update},
     {"cas", update},
     {"membar", memory_barrier},
     {"cbar", control_barrier},
     {"avdevice", device_domain<Fence::Kind::AvailableToDevice>},
     {"visdevice", device_domain<Fence::Kind::VisibleFromDevice>}});

}  // namespace

Mode finish_vulkan_mode(Mnemonic& mnemonic, VulkanOperation operation) {
  const bool is_access = operation <= VulkanOperation::Update;
  const bool atomic = is_access && (mnemonic.take("atom") || operation == VulkanOperation::Update);
  VulkanMode vulkan;
  if (is_access) {
    vulkan.storage_class = mnemonic.take(vulkan_storage_classes).value_or(0);
    vulkan.non_private = mnemonic.take("nonpriv");
    vulkan.available = operation != VulkanOperation::Load && mnemonic.take("av");
    vulkan.visible = operation != VulkanOperation::Store && mnemonic.take("vis");
  }
  for (const auto& word : vulkan_semantics) vulkan.semantics |= mnemonic.take(word.name) ? word.meaning : 0;
  vulkan.make_available = mnemonic.take("semav");
  vulkan.make_visible = mnemonic.take("semvis");
  const Mode mode{take_order(mnemonic, atomic), mnemonic.take(vulkan_scopes).value_or(Scope::None),
                  Proxy::Generic, vulkan};
  mnemonic.finish();

  if (is_access) check_access(mnemonic, operation, mode, atomic);
  check_semantics(mnemonic, mode.order, vulkan);
  if (operation == VulkanOperation::MemoryBarrier && mode.order == Order::Plain)
    mnemonic.fail("needs an order: '.acq', '.rel' or '.acq_rel'");
  const bool scoped = !is_access || atomic || vulkan.available || vulkan.visible;
  if (scoped && mode.scope == Scope::None) mnemonic.fail("needs a scope: '.sg', '.wg', '.qf' or '.dv'");
  if (!scoped && mode.scope != Scope::None)
    mnemonic.fail("has a scope, which needs '.atom', '.av' or '.vis'");
  return mode;
}

bool read_vulkan_instruction(Mnemonic& mnemonic, Column& column) {
  const auto read = mnemonic.take_head(vulkan_instructions);
  if (read) (*read)(mnemonic, column);
  return read.has_value();
}

}  // namespace fenceline::parse
