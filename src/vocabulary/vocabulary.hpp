#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <variant>

namespace fenceline {

/// The names that a cat file uses, and so the events that a test is lowered to.
enum class Vocabulary : std::uint8_t { C, Ptx, Vulkan, X86, Arm, Riscv, Power, Linux };

constexpr bool is_of_gpu(Vocabulary vocabulary) {
  return vocabulary == Vocabulary::Ptx || vocabulary == Vocabulary::Vulkan;
}
constexpr bool is_of_cpu(Vocabulary vocabulary) {
  return vocabulary >= Vocabulary::X86 && vocabulary <= Vocabulary::Power;
}
/// Whether its tests run in no other vocabulary.
constexpr bool has_own_events(Vocabulary vocabulary) {
  return is_of_cpu(vocabulary) || vocabulary == Vocabulary::Linux;
}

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
  /// An access of a CPU's atomic instruction, or of an exclusive pair; Arm's RCpc load.
  Exclusive, AcquirePc,

  // An event has at most one of those that follow.
  Mfence = 56, Lfence, Sfence,
  /// By domain, and then by what they order: all, earlier loads, stores.
  DmbSy, DmbLd, DmbSt, DmbOsh, DmbOshLd, DmbOshSt, DmbIsh, DmbIshLd, DmbIshSt, DmbNsh, DmbNshLd, DmbNshSt,
  DsbSy, DsbLd, DsbSt, DsbOsh, DsbOshLd, DsbOshSt, DsbIsh, DsbIshLd, DsbIshSt, DsbNsh, DsbNshLd, DsbNshSt,
  Isb,
  /// RISC-V's, by what comes before and then by what comes after.
  FenceRToR, FenceRToW, FenceRToRw, FenceWToR, FenceWToW, FenceWToRw, FenceRwToR, FenceRwToW, FenceRwToRw,
  FenceTso, FenceI,
  Sync, Lwsync, Isync, Eieio,
  /// Linux's. Its `smp_mb()` is `SeqCst`, a marked access is `Relaxed`, and a read that is not returned `Reduction`.
  Rmb, Wmb, CompilerBarrier, BeforeAtomic, AfterAtomic, AfterSpinlock, AfterUnlockLock, AfterSrcuReadUnlock,
  RcuLock, RcuUnlock, SyncRcu, SrcuLock, SrcuUnlock, SyncSrcu,
  LockRead, LockWrite, Unlock, LockFail, ReadLocked,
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
    const auto number = static_cast<std::uint64_t>(tag);
    if (wanted) bits_ |= number < flags ? std::uint64_t{1} << number : number << flags;
  }
  [[nodiscard]] constexpr bool has(Tag tag) const {
    const auto number = static_cast<std::uint64_t>(tag);
    return number < flags ? ((bits_ >> number) & 1) != 0 : bits_ >> flags == number;
  }
  /// The one tag from `Mfence` on that it has, or else `Any`.
  [[nodiscard]] constexpr Tag mark() const { return static_cast<Tag>(bits_ >> flags); }
  friend bool operator==(Tags, Tags) = default;

 private:
  /// The tags below this have a bit each. The top byte holds the number of one other.
  static constexpr auto flags = static_cast<std::uint64_t>(Tag::Mfence);
  std::uint64_t bits_ = 1;  // Tag::Any
};

/// The base relations. An execution chooses the first three; the rest follow from which events run, and on
/// which values.
enum class Base : std::uint8_t {
  // clang-format off
  ReadsFrom, Coherence, FenceOrder,
  ProgramOrder, SameLocation, SameReference, SameThread, Rmw, Address, Data, Control, RealDependency, Barrier,
  ExclusivePair, PickAddress, PickData,
  /// Waiting that orders no memory: from before a vote, a shuffle or an exit to after the wait for it.
  Awaited,
  /// Accesses with equal values; the initial write of each observed cell, with itself; the order of the events' numbers.
  SameValue, Observed, Numbering,
  InScope, SameSubgroup, SameWorkgroup, SameQueueFamily, SystemSynchronizes,
  // clang-format on
};
inline constexpr std::size_t base_count = static_cast<std::size_t>(Base::SystemSynchronizes) + 1;
inline constexpr std::size_t chosen_base_count = 3;
constexpr bool is_chosen(Base base) { return static_cast<std::size_t>(base) < chosen_base_count; }

/// The relations that follow the flow of values through a thread's registers.
inline constexpr std::array register_flows = {Base::Address,       Base::Data,        Base::Control,
                                              Base::ExclusivePair, Base::PickAddress, Base::PickData};

/// A name that a cat file need not define. It may have another meaning in another vocabulary.
struct BuiltinName {
  std::string_view name;
  std::variant<Tag, Base> meaning;
  /// A bit for each `Vocabulary` that has it.
  std::uint8_t vocabularies;
};

constexpr std::uint8_t bit_of(Vocabulary vocabulary) { return 1U << static_cast<int>(vocabulary); }
inline constexpr std::uint8_t every_vocabulary = 0xFF;

std::span<const BuiltinName> builtin_names();

}  // namespace fenceline
