#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <variant>

namespace fenceline {

/// The names that a cat file uses, and so the events that a test is lowered to.
enum class Vocabulary : std::uint8_t { C, Ptx, Vulkan };

std::string_view name_of(Vocabulary vocabulary);

/// The base sets of events.
enum class Tag : std::uint8_t {
  // clang-format off
  Any, Read, Write, Fence, Initial, Rmw, Failed, Global,
  Atomic, NonAtomic, Weak, Relaxed, Acquire, Release, AcqRel, SeqCst,
  Subgroup, Workgroup, Cluster, QueueFamily, Device, System,
  Generic, Surface, Texture, Constant, Alias, Reduction,
  NonPrivate, Available, Visible, MakeAvailable, MakeVisible,
  Class0, Class1, Class2, Class3, Semantics0, Semantics1, Semantics2, Semantics3,
  ControlBarrier, AvailableToDevice, VisibleFromDevice,
  // clang-format on
};

/// The tag `steps` places after `first`, for the numbered ones.
constexpr Tag operator+(Tag first, int steps) { return static_cast<Tag>(static_cast<int>(first) + steps); }

class Tags {
 public:
  constexpr Tags() = default;
  constexpr Tags(std::initializer_list<Tag> tags) {
    for (const Tag tag : tags) add(tag);
  }
  constexpr void add(Tag tag, bool wanted = true) {
    bits_ |= static_cast<std::uint64_t>(wanted) << static_cast<int>(tag);
  }
  [[nodiscard]] constexpr bool has(Tag tag) const { return ((bits_ >> static_cast<int>(tag)) & 1) != 0; }
  friend bool operator==(Tags, Tags) = default;

 private:
  std::uint64_t bits_ = 1;  // Tag::Any
};

/// The base relations. An execution chooses the first three; the rest follow from which events run, and on
/// which values.
enum class Base : std::uint8_t {
  // clang-format off
  ReadsFrom, Coherence, FenceOrder,
  ProgramOrder, SameLocation, SameReference, SameThread, Rmw, Address, Data, Control, RealDependency, Barrier,
  InScope, SameSubgroup, SameWorkgroup, SameQueueFamily, SystemSynchronizes,
  // clang-format on
};
inline constexpr std::size_t base_count = static_cast<std::size_t>(Base::SystemSynchronizes) + 1;
inline constexpr std::size_t chosen_base_count = 3;
constexpr bool is_chosen(Base base) { return static_cast<std::size_t>(base) < chosen_base_count; }

/// A name that a cat file need not define.
struct BuiltinName {
  std::string_view name;
  std::variant<Tag, Base> meaning;
  /// A bit for each `Vocabulary` that has it.
  std::uint8_t vocabularies;
};

constexpr std::uint8_t bit_of(Vocabulary vocabulary) { return 1U << static_cast<int>(vocabulary); }
inline constexpr std::uint8_t every_vocabulary = 7;

std::span<const BuiltinName> builtin_names();

}  // namespace fenceline
