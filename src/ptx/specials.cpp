// The special registers (chapter 10 of the PTX ISA).

#include <fmt/format.h>

#include "ptx/translation.hpp"

namespace fenceline::ptx {
namespace {

using machine::Special;
using Reading = Register (*)(Translation&, unsigned axis);

template <Special which>
Register as_given(Translation& in, unsigned axis) {
  return in.special(which, axis);
}

template <Special which, Opcode op>
Register by_cluster(Translation& in, unsigned axis) {
  const Register whole = in.special(which, axis);
  return in.out.apply(op, whole, in.special(Special::ClusterSize, axis));
}

Register rank_in_cluster(Translation& in, unsigned) {
  return in.out.with(Opcode::ShiftRight, in.out.cut(in.special(Special::OwnSharedMemory), 32),
                     machine::shared_rank_shift);
}

Register blocks_in_cluster(Translation& in, unsigned) {
  Register product = in.out.constant(1);
  for (unsigned axis = 0; axis < 3; ++axis)
    product = in.out.apply(Opcode::Multiply, product, in.special(Special::ClusterSize, axis));
  return product;
}

/// `(first << lane) - less`, and then all bits flipped if it is of the upper lanes.
template <unsigned first, unsigned less, bool is_upper>
Register lane_mask(Translation& in, unsigned) {
  const Register mask =
      in.out.with(Opcode::Subtract, in.out.apply(Opcode::ShiftLeft, in.out.constant(first), in.lane()), less);
  return in.out.with(Opcode::Xor, in.out.cut(mask, 32), is_upper ? ones(32) : 0);
}

template <unsigned shift>
Register time_now(Translation& in, unsigned) {
  return in.out.with(Opcode::ShiftRight, in.out.call(machine::Builtin::Clock, {}, 1).front(), shift);
}

/// This is where the driver tells cooperative groups of the memory for the barrier of a grid.
template <unsigned half>
Register workspace(Translation& in, unsigned) {
  in.loader.reads_workspace = true;
  return in.out.piece(in.special(Special::GridWorkspace), half, 32);
}

/// The shared memory that the driver sets aside for the tiles of cooperative groups that span several warps.
Register tile_memory(Translation& in, unsigned) { return in.address_of(in.loader.tile_memory); }

constexpr auto vector_registers = std::to_array<Word<Reading>>({
    {"%tid", as_given<Special::Thread>},
    {"%ntid", as_given<Special::GroupSize>},
    {"%ctaid", as_given<Special::Group>},
    {"%nctaid", as_given<Special::Groups>},
    {"%clusterid", by_cluster<Special::Group, Opcode::Divide>},
    {"%nclusterid", by_cluster<Special::Groups, Opcode::Divide>},
    {"%cluster_ctaid", by_cluster<Special::Group, Opcode::Remainder>},
    {"%cluster_nctaid", as_given<Special::ClusterSize>},
});

constexpr auto scalar_registers = std::to_array<Word<Reading>>({
    {"%laneid", [](Translation& in, unsigned) { return in.lane(); }},
    {"%lanemask_eq", lane_mask<1, 0, false>},
    {"%lanemask_lt", lane_mask<1, 1, false>},
    {"%lanemask_le", lane_mask<2, 1, false>},
    {"%lanemask_ge", lane_mask<1, 1, true>},
    {"%lanemask_gt", lane_mask<2, 1, true>},
    {"%cluster_ctarank", rank_in_cluster},
    {"%cluster_nctarank", blocks_in_cluster},
    {"%dynamic_smem_size", as_given<Special::DynamicSharedBytes>},
    {"%clock", time_now<0>},
    {"%clock64", time_now<0>},
    {"%clock_hi", time_now<32>},
    {"%globaltimer", time_now<0>},
    {"%globaltimer_lo", time_now<0>},
    {"%globaltimer_hi", time_now<32>},
    {"%reserved_smem_offset_1", tile_memory},
    {"%envreg1", workspace<1>},
    {"%envreg2", workspace<0>},
});

/// The starts of the names of those whose values are up to the GPU and its driver.
constexpr auto unknowable_registers = std::to_array<std::string_view>(
    {"%warpid", "%nwarpid", "%smid", "%nsmid", "%gridid", "%envreg", "%pm", "%reserved_smem_offset",
     "%total_smem_size", "%aggr_smem_size", "%current_graph_exec", "%is_explicit_cluster"});

constexpr auto axes = std::to_array<Word<unsigned>>({{"x", 0}, {"y", 1}, {"z", 2}});

}  // namespace

Register Translation::special(Special which, unsigned axis) {
  const auto [entry, is_new] = specials_.try_emplace({which, axis});
  if (is_new) {
    entry->second = at_start([&] {
      return out
          .call(machine::Builtin::Special, {out.constant(static_cast<unsigned>(which)), out.constant(axis)},
                1)
          .front();
    });
  }
  return entry->second;
}

Register Translation::lane() {
  if (!lane_) {
    lane_ = at_start([&] {
      Register index = special(Special::Thread, 2);
      for (const unsigned axis : {1, 0}) {
        index = out.apply(Opcode::Multiply, index, special(Special::GroupSize, axis));
        index = out.apply(Opcode::Add, index, special(Special::Thread, axis));
      }
      return out.cut(index, 5);
    });
  }
  return *lane_;
}

std::optional<Register> Translation::special_register(const Operand& operand) {
  if (resolve(*statement_->scope, operand.name, operand.span).symbol != nullptr) return std::nullopt;
  if (const std::optional<Reading> reading = look_up(scalar_registers, operand.name))
    return (*reading)(*this, 0);
  if (const std::optional<Reading> reading = look_up(vector_registers, operand.name)) {
    if (operand.component == "w") return out.constant(0);
    const std::optional<unsigned> axis = look_up(axes, operand.component);
    if (!axis) fail(operand.span, fmt::format("'{}' needs '.x', '.y' or '.z'", operand.name));
    return (*reading)(*this, *axis);
  }
  if (std::ranges::any_of(unknowable_registers,
                          [&](std::string_view start) { return operand.name.starts_with(start); }))
    throw Refusal{
        fmt::format("the register '{}' is not supported: its value is up to the GPU", operand.name)};
  return std::nullopt;
}

}  // namespace fenceline::ptx
