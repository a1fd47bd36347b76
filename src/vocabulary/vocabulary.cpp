#include "vocabulary/vocabulary.hpp"

#include <array>

namespace fenceline {
namespace {

constexpr std::uint8_t all = every_vocabulary;
constexpr std::uint8_t c = bit_of(Vocabulary::C);
constexpr std::uint8_t ptx = bit_of(Vocabulary::Ptx);
constexpr std::uint8_t vulkan = bit_of(Vocabulary::Vulkan);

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
    {"po", Base::ProgramOrder, all},
    {"rf", Base::ReadsFrom, all},
    {"co", Base::Coherence, all},
    {"loc", Base::SameLocation, all},
    {"int", Base::SameThread, all},
    {"rmw", Base::Rmw, all},
    {"addr", Base::Address, all},
    {"data", Base::Data, all},
    {"ctrl", Base::Control, all},
    {"syncbar", Base::Barrier, all},
    {"sdep", Base::RealDependency, all},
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
  return std::array{"C", "PTX", "Vulkan"}[static_cast<std::size_t>(vocabulary)];
}

std::span<const BuiltinName> builtin_names() { return names; }

}  // namespace fenceline
