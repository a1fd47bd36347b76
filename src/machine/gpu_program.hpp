#pragma once

#include <functional>
#include <memory>
#include <set>

#include "machine/image.hpp"

/// A GPU program, loaded: its kernels, and the host code or the one launch that starts them.
///
/// The kernels are an `Image`, with these differences:
///
/// - An access or a `Fence` has the label that `GpuProgram::label_of` gives. Both halves of an update have
///   the same, and `failed_label` is not used. An access may also have the plain label of `program_label`. It
///   is then weak in PTX, and non-private in Vulkan; only such an access can move into registers.
/// - No access `is_wide`. A vector is accessed one element at a time.
/// - A routine that has no instructions, and whose symbol is that of a `Builtin`, is run by the machine.
///   A call of `Builtin::Compute` may stand between the halves of an update.
/// - `ThreadLocal` works as on the host, but a variable of that kind is private to its thread.
namespace fenceline::machine {

using Triple = std::array<std::uint32_t, 3>;
constexpr std::uint64_t volume_of(const Triple& sides) {
  return std::uint64_t{sides[0]} * sides[1] * sides[2];
}

/// The first argument of the first three is a constant.
enum class Builtin : std::uint8_t {
  /// `(Special, axis)` gives a number that is fixed for the thread. `axis` is 0 where there is none.
  Special,
  /// `(index, operands...)` gives the result of `GpuProgram::functions[index]`. All its bits are unset if
  /// some operand has an unset bit.
  Compute,
  /// `(index, operand, key, extra)` takes part in `GpuProgram::collectives[index]`. It has two results.
  Meet,
  /// `()` gives the time in nanoseconds, which grows with each call.
  Clock,
  /// `(text)` fails the assertion whose condition is the C string at that address, and does not return.
  FailAssertion,
  /// `()` ends the thread, however deep its calls are.
  Exit,
  /// `(bytes)` gives new global memory whose bytes are unset. `(address)` frees it, unless it is null.
  Allocate,
  Free,
  /// `(routine, arguments...)` starts an asynchronous copy: a thread of its own, in the same workgroup, that
  /// runs the routine after all that its caller has done so far.
  StartCopy,
  /// The same, for one that also comes after all the copies that its caller has started.
  StartAfterCopies,
  /// `()` makes a group of the copies since the last call. `(n)` waits for all groups but the last n.
  CommitCopies,
  AwaitCopies,
  /// `()` gives 0 or 1. Both are tried.
  Choose,
  /// `()` gives any value. Only a few are tried, so no "no" is proved.
  ChooseAny,
  /// `(message)` is a failure like `Opcode::Fail`, but the thread goes on.
  Report,
};
/// That of the routine that stands for it.
std::string symbol_of(Builtin builtin);

enum class Special : std::uint8_t {
  /// Within the workgroup; and the size of that.
  Thread,
  GroupSize,
  /// Within the launch; and their number.
  Group,
  Groups,
  /// The workgroups of a cluster. Without clusters, each is one by itself.
  ClusterSize,
  /// Subgroups are runs of threads, counted with x fastest.
  SubgroupSize,
  /// See `shared_offset`.
  OwnSharedMemory,
  DynamicSharedBytes,
  /// In a cooperative launch, the address of 64 bytes of zeros that all its threads share. Otherwise 0.
  GridWorkspace,
};

/// A workgroup's copy of `GpuProgram::shared[index]` is at `OwnSharedMemory + shared_offset(index)`.
///
///     bit 47   bits 46-32   bits 31-27                  bits 26-19   the rest
///     1        cluster      workgroup in the cluster    index + 1    offset
///
/// So the low 32 bits name any shared memory of a cluster. A cluster has at most 16 workgroups.
inline constexpr Address shared_bit = Address{1} << 47U;
inline constexpr unsigned shared_rank_shift = 27;
inline constexpr unsigned shared_index_shift = 19;
inline constexpr std::size_t most_shared_variables = 254;
inline constexpr std::uint64_t largest_shared_variable = 1U << 18U;
constexpr std::uint64_t shared_offset(std::size_t index) { return (index + 1) << shared_index_shift; }
/// It is the only kind of address that is at least `shared_bit`.
constexpr bool is_shared(Address address) { return address >= shared_bit; }

/// The `owner_of` the address of a kernel's global variable, and of any thread's `Local` or `ThreadLocal`.
inline constexpr std::size_t device_owner = 63;
inline constexpr std::size_t first_local_owner = 32;
constexpr bool is_local(Address address) {
  return !is_shared(address) && owner_of(address) >= first_local_owner && owner_of(address) < device_owner;
}

/// An access, a fence or a barrier, as its language says it.
struct GpuOperation {
  OperationShape shape;
  /// Of an update. Those with the same number, other than 0, leave the same value in any order.
  std::uint8_t commutes_as = 0;
  /// That holds only but for rounding.
  bool rounds = false;
  /// It is an update or a load of an `mbarrier`, whose top bit is the parity of its phase. Its thread must
  /// use only that bit of what it has read, but to compute what an update writes. The updates of one phase
  /// must commute.
  bool is_phased = false;
  /// See `Execution::Event`.
  int reference = 0;
  /// A litmus test has its events already.
  std::optional<InstructionLabels> events;
  /// It is a plain load that a compiler may have moved out of a branch. It counts only if its value is used.
  bool may_be_hoisted = false;

  friend bool operator==(const GpuOperation&, const GpuOperation&) = default;
};

/// A barrier, or an operation of a warp or a subgroup. `operand`, `key` and `extra` are those of
/// `Builtin::Meet`.
struct Collective {
  enum class Members : std::uint8_t {
    /// Threads of the workgroup that name the barrier `key`. There are `extra` of them, with each warp
    /// counted whole; or if that is 0, all that have not exited.
    Named,
    /// The threads of the cluster that have not exited.
    Cluster,
    /// The lanes in the mask `key` that have not exited. They meet at any collective with the same `name` and
    /// mask. It is a failed assertion if the mask leaves out the caller.
    Lanes,
    /// In a litmus test: `extra` threads, of any workgroup, that have the same `name` and `key`.
    Listed,

    // These meet at one instruction, through the same calls, and in one iteration of each loop around it.

    /// Every thread of the workgroup, even if it has exited.
    Workgroup,
    /// The lanes of the subgroup that come to it. They are sure to be together only if all do, with one
    /// `key`.
    ActiveLanes,
  };
  /// `OnlyWaits` is for the barrier at which the thread has last arrived with `OnlyArrives`.
  enum class Part : std::uint8_t { Both, OnlyArrives, OnlyWaits };
  enum class Result : std::uint8_t {
    None,
    /// The operands of the members in `lanes`, combined in the order of their threads, from `identity` on.
    Fold,
    /// The operand of the member in lane `extra`. It is unset if there is none.
    Shuffle,
    /// The operand of the member in the lowest lane.
    First,
    /// A bit for each lane whose operand is not 0; or equals the caller's. The second result has the lanes
    /// from 64 on.
    Ballot,
    Match,
  };
  /// A cluster is a run of `extra` lanes.
  enum class Lanes : std::uint8_t { All, UpToOwn, BelowOwn, OwnCluster };

  Members members = Members::Named;
  Part part = Part::Both;
  int name = 0;
  /// It is a failed assertion if its threads come to different instructions: those of the workgroup, or
  /// with a count those of a warp.
  bool is_aligned = false;
  /// What a model sees of it, from `GpuProgram::label_of`. A vote or a shuffle has none.
  std::optional<LabelId> label;
  /// For reports: "the barrier", "the shuffle".
  std::string noun = "the barrier";

  Result result = Result::None;
  Lanes lanes = Lanes::All;
  /// An index into `GpuProgram::functions`, of one with two operands.
  std::size_t fold = 0;
  std::uint64_t identity = 0;
};

struct Kernel {
  /// As the host registers it; and as the user knows it.
  std::string symbol;
  std::string name;
  /// Its one parameter is the address of its arguments, which are constant.
  std::size_t routine = 0;
  struct Parameter {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };
  std::vector<Parameter> parameters;
  /// Set if its code fixes the size of a cluster.
  std::optional<Triple> cluster;
  /// A launch with more threads in a workgroup fails.
  std::uint64_t most_threads = 1024;
};

struct Launch {
  /// An index into `GpuProgram::kernels`.
  std::size_t kernel = 0;
  Triple groups = {1, 1, 1};
  Triple threads = {1, 1, 1};
  Triple cluster = {1, 1, 1};
  Address arguments = 0;
  std::uint64_t dynamic_shared_bytes = 0;
  /// All its workgroups run at once.
  bool is_cooperative = false;
};

struct GpuProgram {
  /// Its `owner_of_globals` is `device_owner`. It has no `main_routine` and no `thread_routine`.
  Image device;
  /// For each of its globals that a host can name: the symbol, and the address.
  std::unordered_map<std::string, Address> symbols;
  std::vector<Kernel> kernels;
  /// Their bytes are unset, unless they `start_set`.
  std::vector<Variable> shared;
  /// The one whose size is given by the launch.
  std::optional<std::size_t> dynamic_shared;

  std::vector<GpuOperation> operations;
  std::vector<Collective> collectives;
  /// Each is total, and depends only on its operands.
  using Function = std::function<std::uint64_t(std::span<const std::uint64_t>)>;
  std::vector<Function> functions;

  /// The lanes that come to an operation of `ActiveLanes` all take part in it together.
  bool reconverges = false;

  /// What a litmus test has in place of kernels and variables. Its memory is that of its layout.
  struct Litmus {
    /// The routine returns a value for each that the test observes.
    struct Start {
      std::size_t routine = 0;
      std::vector<Value> arguments;
    };
    std::vector<Start> threads;
    /// For each instruction.
    std::vector<const Origin*> origins;
    /// Why the code does not have all the executions of the test.
    std::set<std::string> gaps;
    /// See `load/thin_air.hpp`.
    std::function<bool(bool is_well_behaved)> may_cause_itself;
    /// Of a write and an earlier read of one thread. A null write stands for the thread's exit.
    std::function<bool(std::size_t thread, const Origin* write, const Origin* read)> may_depend;
  };

  /// It has one of these three.
  std::shared_ptr<const Image> host;
  std::optional<Launch> launch;
  std::optional<Litmus> litmus;
  /// What `launch` has taken for the options that were not given: "--groups 1", "--set n=0".
  std::vector<std::string> defaults;

  /// Adds it to `operations`, unless it is there. Throws `Error` if there are too many.
  LabelId label_of(const GpuOperation& operation);
  /// The reverse. The label must not be one of `program_label`.
  [[nodiscard]] const GpuOperation& operation_of(LabelId label) const;
};

}  // namespace fenceline::machine
