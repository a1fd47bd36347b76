// The machine that runs a real program. These words are used throughout this folder:
//
//   step       Something that the search decides or orders: an access to a cell, a fence or a choice.
//   cell       Some bytes whose accesses are steps, since they are atomic or have been seen to race.
//   shape      The threads, cells and kinds of step that are known so far. See `Shape`.
//   set-up     All that `main` does before its first thread or its first choice. It runs once.
//   body       The bytes of a variable or an allocation. They are kept in granules of eight.
//   flip       A record of a change to memory, by which the change is undone.
//   chance     A choice of something that may happen but need not, such as a wake-up for no reason.
//   counter    A variable that a waiting loop changes, and that is assumed not to matter. See `counters.cpp`.
//   box        A cell through which a thread is told to start, or tells that it has ended.
//   companion  A word that the runtime keeps for an address, such as for its sleepers. See `address.hpp`.

#pragma once

#include <unordered_set>

#include "machine/process/hash_set.hpp"
#include "machine/process/history.hpp"
#include "machine/stop.hpp"
#include "support/deadline.hpp"

namespace fenceline::machine {

class Flows;
class Process;
class SetUp;

/// A program together with a shape, as the explorer sees it. The processes of one search share it.
class Blueprint {
 public:
  /// The set-up must outlive it.
  Blueprint(const SetUp& its_set_up, Shape its_shape);
  Blueprint(const Blueprint&) = delete;

  const SetUp& set_up;
  const Shape shape;
  const std::vector<Claim> cells;
  /// What the set-up has left in each.
  const std::vector<Word> initial_values;

  /// It has one function, with an instruction for each form and no meaning as a whole.
  [[nodiscard]] Code code() const;
  /// Its instruction in that function, or `no_id`.
  [[nodiscard]] std::uint32_t index_of(const Form& form) const;

 private:
  std::vector<Form> forms_;
  /// One, with all the cells.
  std::vector<Object> objects_;
};

/// Says what happens before what. Only the search knows, since only it knows the model.
class Ordering {
 public:
  virtual ~Ordering() = default;
  /// Whether all that a thread did before it had taken more than `step` steps happens before what a second
  /// does after so many `steps` of its own.
  [[nodiscard]] virtual bool is_before(std::size_t thread, std::size_t step, std::size_t second,
                                       std::size_t steps) const = 0;
};

/// Something that a thread has done wrong, as a traced run records it.
struct Fault {
  enum class Kind : std::uint8_t {
    /// `text` says what.
    Told,
    Null,
    Wild,
    OutOfBounds,
    Misaligned,
    WritesConstant,
    AfterDeath,
    /// The access is not ordered after the birth of its object; or the death after `access`.
    UnorderedBirth,
    UnorderedDeath,
    DoubleFree,
    BadFree,
    /// `text` names what has freed it.
    MismatchedFree,
    BadCall,
    /// `address` is that of a recent read of unset bits, or 0.
    Unset,
  };

  Kind kind = Kind::Told;
  Address address = 0;
  /// The object that it was meant to be in.
  const Body* body = nullptr;
  std::size_t size = 0;
  bool writes = false;
  FailureKind failure = FailureKind::Memory;
  std::string text;
  Spot spot;
  std::optional<Spot> birth;
  std::optional<Spot> death;
  std::optional<Spot> access;
  std::optional<Spot> thrown;

  [[nodiscard]] bool is_about_order() const {
    return kind == Kind::UnorderedBirth || kind == Kind::UnorderedDeath;
  }
};

/// The threads of a real program, and the memory that they share.
///
/// In a program with no race, a plain read has one possible source. So plain memory simply holds the last
/// value, and an access is no step. Each is checked against the earlier accesses of other threads. Where two
/// are not ordered, the process asks for those bytes to become a cell, whose accesses are steps.
class Process {
 public:
  /// A traced process keeps what it takes to put its run into words, and cannot go back. Only such a one
  /// may have `flows`, which must outlive its runs.
  Process(const Blueprint& blueprint, const Ordering& ordering, const Options& options, bool is_traced,
          Flows* flows = nullptr);
  /// Runs the first thread for as long as it is alone, and has no choice.
  Process(const SetUp& set_up, const Deadline& deadline);
  Process(const Process&) = delete;

  // As the members of `Thread` with these names, which keeps the stops. Each returns the instructions run.

  std::uint64_t start(std::size_t thread, LoopLimits limits, Stack<Stop>& stops);
  std::uint64_t resume(std::size_t thread, const Answer& answer, Stack<Stop>& stops);
  void undo(std::size_t thread);
  void shelve(std::size_t thread, std::size_t step);
  void take_back(std::size_t thread, std::size_t steps);
  [[nodiscard]] std::size_t last_iteration(std::size_t thread) const;
  [[nodiscard]] std::vector<std::size_t> visits_alike(std::size_t thread, std::size_t since) const;

  /// What the thread that ran last has asked for, if it has stopped with `Stop::Ending::NeedsShape`.
  [[nodiscard]] const Shape& needs() const { return needs_; }
  [[nodiscard]] const CounterUses& counter_uses() const { return counter_uses_; }

  /// The memory that some thread has written or freed while another might have had a look at it.
  [[nodiscard]] const HashSet& hazards() const { return hazards_; }
  /// The memory that the thread has used after arriving at a step, where the graph does not show a conflict.
  [[nodiscard]] std::vector<std::uint32_t> exposures_after(std::size_t thread, std::size_t step,
                                                           bool has_written) const;

  [[nodiscard]] const Pause& pause(std::size_t thread, std::size_t step) const {
    return histories_[thread].pauses[step];
  }
  [[nodiscard]] Spot spot_of(std::size_t thread, std::size_t step) const;
  /// The calls that lead there, innermost first, with those that a compiler has inlined.
  [[nodiscard]] std::vector<PlaceId> stack_at(const Spot& spot) const;
  /// The innermost that is outside the standard library, or else the innermost.
  [[nodiscard]] PlaceId user_place_at(const Spot& spot) const;
  [[nodiscard]] bool is_in_the_runtime(const Spot& spot) const;
  /// Whether the code there is the user's, or an atomic operation that the user's code has called.
  [[nodiscard]] bool is_the_users(const Spot& spot) const;
  /// The label that the write of the read-modify-write there has, or would have if it did not fail.
  [[nodiscard]] LabelId label_of_write(const Spot& spot) const;
  [[nodiscard]] const std::string& text(std::uint32_t index) const { return texts_[index]; }
  /// Why some thread has left out values, or nothing.
  [[nodiscard]] const std::string& omission() const { return omission_; }
  [[nodiscard]] const Objects& objects() const { return objects_; }

  // Of a traced process.

  [[nodiscard]] const std::vector<Fault>& faults() const { return faults_; }
  /// By thread.
  [[nodiscard]] const std::vector<std::optional<Spot>>& starts() const { return starts_; }

 private:
  // Each member that returns a `bool`, and says nothing else, returns whether the thread goes on. If not, it
  // has filled in the stop.

  // In `process.cpp`.
  void enter(std::size_t thread, Stack<Stop>& stops);
  void run_on(const Answer& answer);
  void drop_run(std::size_t thread);
  std::uint64_t leave();
  void flip_since(const History& history, std::size_t first);
  bool stop_at_step(const Form& form, CellId cell = no_cell, Value value = 0, bool writes_back = false);
  [[nodiscard]] Value told(std::size_t step) const;
  [[nodiscard]] bool was_spurious(std::size_t step) const;
  bool stop_for_good(Stop::Ending ending, const std::string& why = {});
  bool needs_shape() { return stop_for_good(Stop::Ending::NeedsShape); }
  bool refuse(const std::string& why) { return stop_for_good(Stop::Ending::Refused, why); }
  bool end_set_up();
  Spot here();
  void report(Fault fault);
  bool fail(Fault fault);

  // In `interpreter.cpp`.
  void run();
  template <bool IsTraced>
  void run_instructions();
  bool run_rare(const Instruction& instruction);
  void compute_marked(const Instruction& instruction);
  void short_circuit(Word& counted, const Word& read, std::uint64_t deciding);
  void select(const Instruction& instruction);
  /// For a value that decides something.
  std::uint64_t use(const Word& word, bool is_branch = false) {
    if ((word.unset | word.counter) != 0) [[unlikely]]
      use_marked(word, is_branch);
    return word.bits;
  }
  void use_marked(const Word& word, bool is_branch);
  bool keeps_to_budget() { return work_ < next_look_ || look_at_budget(); }
  bool look_at_budget();
  void note_pointee(std::uint32_t at);
  void note_read(const Word& word, const Body* body, Address address, std::size_t size);

  // In `calls.cpp`.
  bool call(const Instruction& instruction);
  bool return_from_call(const Instruction& instruction);
  void pop_call();
  bool unwind();
  void save(std::span<const Register> live);
  void restore(std::span<const Register> live, std::size_t first);
  std::uint64_t state_of_callers(std::uint32_t call);
  [[nodiscard]] bool is_the_users(std::uint32_t at, const Activation& call) const;
  [[nodiscard]] PlaceId user_place(std::uint32_t at, const Activation& call) const;

  // In `lives.cpp`.
  bool add_local(const Instruction& instruction);
  Body* allocate(std::uint64_t size, bool is_zeroed, Body::Maker maker);
  bool free(Address address, Body::Maker maker);
  void begin_life(Body& body);
  void end_life(Body& body);
  void end_thread_locals();
  Body* reach(Address address, std::uint64_t size, bool writes);
  bool note_use(Body& body, Address address, std::uint64_t size, bool writes);

  // In `plain.cpp`.
  void flip(std::uint64_t& word, std::uint64_t value);
  void write_bytes(Body& body, std::uint64_t offset, std::size_t size, const Word& word);
  void set_granule(Body& body, std::size_t index, const Granule& value, std::uint8_t bytes);
  static std::uint64_t hash_of_granule(const Body& body, std::size_t index);
  bool is_ordered(Body& body, std::uint64_t offset, std::size_t size, bool writes);
  void touch(Body& body, std::uint64_t offset, std::size_t size, bool writes);
  [[nodiscard]] bool has_missed_a_write(std::size_t step) const;
  std::optional<bool> try_copy(Address target, std::optional<Address> source, Word byte, std::uint64_t size);
  void merge_flips();

  // In `hazards.cpp`.
  void expose(Address granule, bool is_life);
  void note_change(const Body& body, Address granule, bool is_life);
  [[nodiscard]] bool is_unpublished(const Body& body) const;
  [[nodiscard]] bool is_alone() const;

  // In `accesses.cpp`.
  bool access(const Instruction& instruction);
  bool finish_step(const Instruction& instruction, const Answer& answer);
  bool access_alone(const Instruction& instruction, Body* body, Address address);
  bool update_cell(const Instruction& instruction, const Body* body, Address address);
  bool access_pieces(const Instruction& instruction, Body* body, Address address);
  bool stop_at_piece(const Instruction& instruction, const Body* body, const Claim& cell, Address address);
  bool finish_piece(const Instruction& instruction, Word read);
  bool finish_access(const Instruction& instruction, std::uint32_t next);
  bool stop_at_cell(const Form& form, const Body* body, const Claim& cell, const Word& value);
  bool claim(Claim::Kind kind, Address address, std::size_t size);
  [[nodiscard]] const Claim* cell_holding(const Body* body, Address address) const;
  [[nodiscard]] Word word_read(const Answer& answer) const;
  [[nodiscard]] const Edit* edit_at(std::uint32_t at, const Activation& call) const;
  [[nodiscard]] const Edit* edit_here() const { return edit_at(now_.at, own_->calls[now_.call]); }
  [[nodiscard]] bool may_fail_spuriously(const Instruction& instruction) const;
  [[nodiscard]] Form form_of(const Instruction& instruction) const;

  // In `primitives.cpp`.
  bool run_primitive(const Routine& routine, const Transfer& transfer);
  bool run_copy(const Transfer& transfer, std::optional<Address> source);
  bool give(const Transfer& transfer, std::uint64_t result);
  bool new_thread(const Transfer& transfer);
  bool use_box(Opcode op);
  bool choose(bool is_chance);
  bool wait_at_last_read(const Transfer& transfer);
  [[nodiscard]] bool has_undone_its_writes(std::size_t step) const;
  std::string text_at(Address address);

  // In `loops.cpp`.
  bool pass_header();
  [[nodiscard]] static std::uint32_t last_visit(const History& history, const Pause& pause);
  [[nodiscard]] const LoopVisit& first_visit(const LoopVisit& visit) const;
  [[nodiscard]] bool has_had_a_chance(std::size_t since, std::size_t until = SIZE_MAX) const;
  [[nodiscard]] bool takes_turns_with_chance(const LoopVisit& visit) const;
  bool has_only_relocked(const LoopVisit& visit);
  bool come_back(const LoopVisit& earlier, std::uint32_t last);
  bool stop_in_a_loop(Opcode op, std::uint32_t since, Value iterations);
  std::uint64_t hash_of_state(std::span<const Register> live);
  bool start_iteration(std::uint32_t last);

  // In `counters.cpp`.
  /// A register, or some bytes of a granule, whose value is not what it was.
  struct Difference {
    Register id = 0;
    Body* body = nullptr;
    std::size_t granule = 0;
    std::uint8_t bytes = 0;
    CounterId counter = 0;
  };
  std::vector<Difference> differences_from(const LoopVisit& visit, bool of_memory_alone = false);
  void ignore(std::span<const Difference> differences);
  bool mark_counters(std::span<const Difference> differences);
  void mark(const Difference& changed, CounterId counter);
  bool come_back_but_for_counters(const LoopVisit& earlier, std::uint32_t last,
                                  std::span<const Difference> differences);
  void note_quiet_uses(const LoopVisit& visit);
  bool start_after_change(std::uint32_t last, std::span<const Difference> differences);
  CounterId mix_counters(CounterId kept, CounterId other);
  /// See `Word::read_at`. A thread that spins alone takes no step for it.
  [[nodiscard]] std::uint16_t present_read() const {
    return static_cast<std::uint16_t>(steps_ + (spin_ ? 1 : 0));
  }
  [[nodiscard]] const LoopVisit* last_visit_for(CounterId counter) const;
  [[nodiscard]] std::uint64_t hash_of_answers(std::uint64_t hash, std::size_t since) const;
  void note_mix_with_read(const Word& word);
  void use_counter(CounterId counter, bool is_branch, bool outcome);

  // In `spins.cpp`.
  [[nodiscard]] bool can_spin_alone(const LoopVisit& earlier) const;
  [[nodiscard]] bool has_read_as_before(const LoopVisit& earlier) const;
  std::optional<bool> pass_header_alone();
  std::optional<Answer> answer_alone();
  [[nodiscard]] bool is_as_it_was(std::size_t step) const;

  // In `clock.cpp`.
  Body* own_clock();
  Time own_time();
  bool watch_clock(std::uint32_t last);
  void mark_clock();
  bool is_in_clock(const Difference& changed);
  void advance_clock(std::uint64_t nanoseconds);
  bool stop_at_repeat(std::uint32_t since, const Time& then, Value iterations);
  void leave_repeat();
  void note_branch_on_time(const LoopVisit& visit, CounterUses::Way way);
  void leap_while_spinning();

  // In `sleeps.cpp`.
  bool puts_off_repeat(const LoopVisit& earlier);
  bool sleep(const Transfer& transfer);
  [[nodiscard]] std::uint64_t hash_of_whole_state() const;

  const SetUp& set_up_;
  const Image& image_;
  /// Null in the set-up.
  const Blueprint* blueprint_ = nullptr;
  const Ordering* ordering_ = nullptr;
  const Deadline deadline_;
  const bool is_traced_;
  Flows* flows_ = nullptr;
  LoopLimits limits_;

  Objects objects_;
  std::vector<History> histories_;
  History shelf_;
  std::uint64_t clock_ = 0;

  // About the thread that is running.

  std::vector<Word> registers_;
  std::vector<Word> arguments_;
  std::uint32_t thread_ = 0;
  std::uint32_t steps_ = 0;
  History* own_ = nullptr;
  Stack<Stop>* stops_ = nullptr;
  Pause now_;
  Stop stop_;
  /// Its stacks are not cut below these sizes.
  Stacks::Sizes floor_;
  /// The instructions since its last step; when next to look at the budget; and when to merge its flips.
  std::uint64_t work_ = 0;
  std::uint64_t next_look_ = 0;
  std::size_t most_flips_ = 0;
  Shape needs_;

  /// Set while it repeats an iteration with the answers that it has had: see `spins.cpp`.
  struct Spin {
    /// The visit at which that iteration began, and its next step.
    std::uint32_t visit = 0;
    std::uint32_t step = 0;
    std::uint64_t iterations = 0;
    /// The last iteration in which a branch on a counter may have had a new way left to go.
    std::uint64_t last_doubt = 0;
    /// A branch on a counter has gone a new way since its last answer; or in this iteration.
    bool may_have_changed = false;
    bool has_new_uses = false;
    /// It has done so after an answer in this iteration.
    bool has_turned = false;
    /// In nanoseconds.
    std::uint64_t next_leap = 128;
  };
  std::optional<Spin> spin_;
  /// The iterations that it has spun alone since its last step, and how many it may.
  std::uint64_t spun_ = 0;
  std::uint64_t most_spun_ = 0;
  /// The first of those that has had an answer, and has not ended as the one before it did.
  std::optional<std::uint64_t> unsettled_spin_;
  /// By id. The first two stand for none, and for `time_counter`.
  std::vector<Counter> counters_ = {{no_id, 0}, {no_id, 1}};
  bool has_marks_ = false;
  CounterUses counter_uses_;
  /// By id: whether it comes first in a pair of `CounterUses::hidden`.
  std::bitset<std::numeric_limits<CounterId>::max() + 1> hides_another_;
  /// The uses that are among those, in a form that is quick to look up.
  std::unordered_set<std::uint64_t> noted_uses_;

  HashSet hazards_;
  std::vector<std::string> texts_ = {""};
  std::string omission_;
  /// The set-up has stopped only because it is over, and the first thread goes on from there.
  bool can_go_on_ = false;

  std::vector<Fault> faults_;
  std::vector<std::optional<Spot>> starts_;
  /// By thread: where it threw the exception that is in flight; and its last read of unset bits.
  std::vector<std::optional<Spot>> throws_;
  std::vector<Fault> unset_reads_;
};

}  // namespace fenceline::machine
