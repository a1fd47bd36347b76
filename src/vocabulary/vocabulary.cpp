#include "vocabulary/vocabulary.hpp"

#include <array>

namespace fenceline {
namespace {

constexpr std::uint8_t all = every_vocabulary;
constexpr std::uint8_t c = bit_of(Vocabulary::C);
constexpr std::uint8_t ptx = bit_of(Vocabulary::Ptx);
constexpr std::uint8_t vulkan = bit_of(Vocabulary::Vulkan);
constexpr std::uint8_t x86 = bit_of(Vocabulary::X86);
constexpr std::uint8_t arm = bit_of(Vocabulary::Arm);
constexpr std::uint8_t riscv = bit_of(Vocabulary::Riscv);
constexpr std::uint8_t power = bit_of(Vocabulary::Power);
constexpr std::uint8_t cpu = x86 | arm | riscv | power;

constexpr auto names = std::to_array<BuiltinName>({
    {"_", Tag::Any, all},
    {"R", Tag::Read, all},
    {"W", Tag::Write, all},
    {"F", Tag::Fence, all},
    {"IW", Tag::Initial, all},
    {"RMW", Tag::Rmw, all},
    {"FAILED", Tag::Failed, all},
    {"GLOBAL", Tag::Global, all},
    {"ACQ", Tag::Acquire, all},
    {"REL", Tag::Release, all},
    {"RLX", Tag::Relaxed, c | ptx},
    {"ACQ_REL", Tag::AcqRel, c | ptx},
    {"SC", Tag::SeqCst, c | ptx},
    {"A", Tag::Atomic, c},
    {"NA", Tag::NonAtomic, c},
    {"WEAK", Tag::Weak, ptx},
    {"CTA", Tag::Workgroup, ptx},
    {"CLUSTER", Tag::Cluster, ptx},
    {"GPU", Tag::Device, ptx},
    {"SYS", Tag::System, ptx},
    {"GEN", Tag::Generic, ptx},
    {"SUR", Tag::Surface, ptx},
    {"TEX", Tag::Texture, ptx},
    {"CON", Tag::Constant, ptx},
    {"ALIAS", Tag::Alias, ptx},
    {"RED", Tag::Reduction, ptx},
    {"ATOM", Tag::Atomic, vulkan},
    {"NONPRIV", Tag::NonPrivate, vulkan},
    {"AV", Tag::Available, vulkan},
    {"VIS", Tag::Visible, vulkan},
    {"SEMAV", Tag::MakeAvailable, vulkan},
    {"SEMVIS", Tag::MakeVisible, vulkan},
    {"SG", Tag::Subgroup, vulkan},
    {"WG", Tag::Workgroup, vulkan},
    {"QF", Tag::QueueFamily, vulkan},
    {"DV", Tag::Device, vulkan},
    {"SC0", Tag::Class0, vulkan},
    {"SC1", Tag::Class1, vulkan},
    {"SC2", Tag::Class2, vulkan},
    {"SC3", Tag::Class3, vulkan},
    {"SEMSC0", Tag::Semantics0, vulkan},
    {"SEMSC1", Tag::Semantics1, vulkan},
    {"SEMSC2", Tag::Semantics2, vulkan},
    {"SEMSC3", Tag::Semantics3, vulkan},
    {"CBAR", Tag::ControlBarrier, vulkan},
    {"AVDEVICE", Tag::AvailableToDevice, vulkan},
    {"VISDEVICE", Tag::VisibleFromDevice, vulkan},
    {"X", Tag::Exclusive, cpu},
    {"A", Tag::Exclusive, x86 | power},
    {"MFENCE", Tag::Mfence, x86},
    {"LFENCE", Tag::Lfence, x86},
    {"SFENCE", Tag::Sfence, x86},
    {"A", Tag::Acquire, arm},
    {"Q", Tag::AcquirePc, arm},
    {"L", Tag::Release, arm},
    {"NoRet", Tag::Reduction, arm},
    {"DMB.SY", Tag::DmbSy, arm},
    {"DMB.LD", Tag::DmbLd, arm},
    {"DMB.ST", Tag::DmbSt, arm},
    {"DMB.OSH", Tag::DmbOsh, arm},
    {"DMB.OSHLD", Tag::DmbOshLd, arm},
    {"DMB.OSHST", Tag::DmbOshSt, arm},
    {"DMB.ISH", Tag::DmbIsh, arm},
    {"DMB.ISHLD", Tag::DmbIshLd, arm},
    {"DMB.ISHST", Tag::DmbIshSt, arm},
    {"DMB.NSH", Tag::DmbNsh, arm},
    {"DMB.NSHLD", Tag::DmbNshLd, arm},
    {"DMB.NSHST", Tag::DmbNshSt, arm},
    {"DSB.SY", Tag::DsbSy, arm},
    {"DSB.LD", Tag::DsbLd, arm},
    {"DSB.ST", Tag::DsbSt, arm},
    {"DSB.OSH", Tag::DsbOsh, arm},
    {"DSB.OSHLD", Tag::DsbOshLd, arm},
    {"DSB.OSHST", Tag::DsbOshSt, arm},
    {"DSB.ISH", Tag::DsbIsh, arm},
    {"DSB.ISHLD", Tag::DsbIshLd, arm},
    {"DSB.ISHST", Tag::DsbIshSt, arm},
    {"DSB.NSH", Tag::DsbNsh, arm},
    {"DSB.NSHLD", Tag::DsbNshLd, arm},
    {"DSB.NSHST", Tag::DsbNshSt, arm},
    {"ISB", Tag::Isb, arm},
    {"Acq", Tag::Acquire, riscv},
    {"Rel", Tag::Release, riscv},
    {"AcqRel", Tag::AcqRel, riscv},
    {"Sc", Tag::SeqCst, riscv},
    {"Fence.r.r", Tag::FenceRToR, riscv},
    {"Fence.r.w", Tag::FenceRToW, riscv},
    {"Fence.r.rw", Tag::FenceRToRw, riscv},
    {"Fence.w.r", Tag::FenceWToR, riscv},
    {"Fence.w.w", Tag::FenceWToW, riscv},
    {"Fence.w.rw", Tag::FenceWToRw, riscv},
    {"Fence.rw.r", Tag::FenceRwToR, riscv},
    {"Fence.rw.w", Tag::FenceRwToW, riscv},
    {"Fence.rw.rw", Tag::FenceRwToRw, riscv},
    {"Fence.tso", Tag::FenceTso, riscv},
    {"Fence.i", Tag::FenceI, riscv},
    {"SYNC", Tag::Sync, power},
    {"LWSYNC", Tag::Lwsync, power},
    {"ISYNC", Tag::Isync, power},
    {"EIEIO", Tag::Eieio, power},
    {"po", Base::ProgramOrder, all},
    {"rf", Base::ReadsFrom, all},
    {"co", Base::Coherence, all},
    {"loc", Base::SameLocation, all},
    {"int", Base::SameThread, all},
    {"rmw", Base::Rmw, all & ~cpu},
    {"amo", Base::Rmw, all},
    {"lxsx", Base::ExclusivePair, cpu},
    {"addr", Base::Address, all},
    {"data", Base::Data, all},
    {"ctrl", Base::Control, all},
    {"syncbar", Base::Barrier, all},
    {"sdep", Base::RealDependency, all},
    {"pick-addr", Base::PickAddress, arm},
    {"pick-data", Base::PickData, arm},
    {"vloc", Base::SameReference, ptx | vulkan},
    {"sr", Base::InScope, ptx},
    {"scta", Base::SameWorkgroup, ptx},
    {"sync_fence", Base::FenceOrder, ptx},
    {"ssg", Base::SameSubgroup, vulkan},
    {"swg", Base::SameWorkgroup, vulkan},
    {"sqf", Base::SameQueueFamily, vulkan},
    {"ssw", Base::SystemSynchronizes, vulkan},
});

}  // namespace

std::string_view name_of(Vocabulary vocabulary) {
  return std::array{
      "C", "PTX", "Vulkan", "x86", "Arm", "RISC-V", "POWER", "Linux"}[static_cast<std::size_t>(vocabulary)];
}

std::span<const BuiltinName> builtin_names() { return names; }

}  // namespace fenceline
