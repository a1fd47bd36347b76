#pragma once

#include "grid/order/paths.hpp"
#include "grid/run/choices.hpp"
#include "grid/run/plan.hpp"

namespace fenceline::grid {

/// Runs a GPU program once, as its choices say. It only goes forward: see src/grid/README.md.
///
/// One thread runs at a time, until it must choose or wait. A member that returns `bool`, and says no more of
/// that, tells whether the thread goes on.
class Machine {
 public:
  Machine(const Subject& subject, const Plan& plan, Notes& notes, Choices& choices, Oracle& oracle);

  [[nodiscard]] const State& state() const { return state_; }
  void go_back_to(const State& earlier);
  /// Runs the next thread. Returns false if none can go on.
  bool step();
  /// Whether the next step is likely to make a choice.
  [[nodiscard]] bool is_at_a_choice() const { return state_.ready.empty(); }
  /// Once the run is over. It is a choice, if several writes could be last.
  Word final_value(Address address, std::size_t size);

 private:
  using Status = Thread::Status;
  using Members = machine::Collective::Members;

  // scheduler.cpp
  void select(Index thread);
  void run_thread(Index thread);
  void load_registers(const Thread& thread);
  bool stop(Status status, std::span<const Register> kept = {});
  /// These two leave it at its instruction, which it runs again; or, being a call, returns from.
  bool stop_before(Status status) { return stop(status, image_->live_at(self_->at)); }
  bool stop_in_call(Status status);
  bool cut(std::string why);
  bool cut_long_run();
  /// How many instructions the thread may run before it stops.
  [[nodiscard]] std::uint64_t longest_run() const;
  void make_ready(Index thread);
  void make_choosing(Index thread);
  Choices::Taken choose(std::size_t options) { return choices_.take(state_.choices++, options); }
  [[nodiscard]] Spot here() const {
    return {id_, static_cast<Index>(self_->events.size()), self_->at, self_->path, state_.tick};
  }
  [[nodiscard]] std::uint64_t key_of(const Spot& spot) const { return state_.key_of(spot); }
  Index add_event(Event::Kind kind, Label label, Index detail = none);
  [[nodiscard]] const Instruction& instruction() const { return image_->code[self_->at]; }
  [[nodiscard]] const Operation& operation() const {
    return subject_.operation_at(self_->is_on_host, self_->at);
  }

  // tasks.cpp
  void start();
  void add_globals(bool is_on_host);
  Index add_thread(Thread thread, std::size_t routine, std::span<const Word> arguments);
  Index add_task(Task task);
  bool start_part();
  void start_cluster(Index task, std::uint64_t number);
  void start_group(Index task, machine::Triple id);
  void finish_task(Index task);
  void note_awaited(Index task);
  bool end_thread();
  void end_group(Index group);
  [[nodiscard]] int subgroup_size() const { return subject_.task.options.subgroup_size.value(); }

  // litmus.cpp
  void start_litmus_test();
  void start_successors();
  void start_if_due(Index thread);
  bool check_litmus_access(Address address, std::size_t size);

  // interpreter.cpp
  void run_instructions();
  bool run_rare(const Instruction& next);
  /// Of an instruction up to `Select`.
  void compute(const Instruction& next);
  bool branch(const Instruction& next);
  std::uint64_t use(const Word& word);
  bool call(const Instruction& next);
  bool return_from_call(const Instruction& next);
  void pop_call();
  bool give(Word first = {}, Word second = {});
  [[nodiscard]] const Word& argument(std::size_t index) const;
  bool add_local(const Instruction& next);
  void end_locals(std::size_t kept);
  void set_life(Address address, bool begins);
  Address thread_local_address(std::size_t index);

  // builtins.cpp
  bool run_builtin(machine::Builtin builtin);
  std::uint64_t choose_any();
  bool compute_call(Index at);
  [[nodiscard]] std::uint64_t special(machine::Special what, std::size_t axis) const;
  bool start_copy(bool follows_copies);
  bool await_copies(std::size_t groups_left);
  void end_copy();
  void wait_for_copies(std::span<const Index> copies);
  Index add_handover();

  // host.cpp
  bool run_primitive(std::size_t routine);
  bool run_task_primitive(Primitive primitive);
  bool launch();
  bool await_task(Index task);
  bool take_chance();
  bool unwind();
  [[nodiscard]] std::string text_at(Address address);
  void note_pointee(Index at, Address address);

  // faults.cpp
  bool fail(FailureKind kind, std::string reason, std::vector<std::pair<std::string, Spot>> related = {});
  void report(FailureKind kind, std::string reason, std::vector<std::pair<std::string, Spot>> related = {});
  bool refuse(std::string message);
  void report_unset();
  void suspect(Suspicion suspicion);
  Region* reach(Address address, std::size_t size, bool writes);
  const Region* region_after(Address address);
  void fail_out_of_bounds(const Region* region, Address address, std::size_t size, std::string_view verb);
  Region* shared_region(Address address);
  bool allocate(std::uint64_t size, bool is_zeroed);
  bool free(Address address);
  void check_uses_before_end(const Region& region, std::span<const Side> ends, const std::string& reason);

  // plain.cpp
  bool access(const Instruction& next);
  void access_plainly(Region& region, Address address, std::size_t size, Label label, Word& word);
  void note_unset_read(const Region& region, Address address, std::size_t size);
  void store(Region& region, Address address, std::size_t size, const Word& word);
  /// Nothing if the thread has stopped; otherwise whether it is done.
  std::optional<bool> try_copy(Address target, std::optional<Address> source, Word fill, std::uint64_t size);
  [[nodiscard]] bool is_tracked(const Region& region) const;
  bool needs_event(Region& region, Address address, std::size_t size);
  /// What a check of one access needs.
  struct Touch {
    Region& region;
    Address address = 0;
    std::size_t size = 0;
    Label label = no_label;
    Word value;
    bool is_event = false;
    bool is_try = false;
  };
  void touch(const Touch& access);
  void check_trail(const Touch& access, Trail& trail, std::uint8_t bytes, Address word);
  void suspect_race(const Side& rival, const Touch& access);
  bool is_ordered_with_all(Region& region, Address address, std::size_t size);
  void add_mark(const Touch& access, std::size_t word, std::uint8_t bytes);
  [[nodiscard]] Scope common_scope(Index first, Index second) const;
  Relation relation_to(const Side& earlier, Label label);

  // sources.cpp
  /// What a thread is sure to have seen of a cell.
  struct View {
    /// For some chains, the last position that it has seen; and the chains that come before those.
    std::map<Index, Index> seen;
    NumberSet hidden;
    /// For some chains, the last update that was taken in one order and that it has not seen.
    std::map<Index, Index> unsure;
    bool splits_batch = false;
    /// It has seen all writes.
    bool is_complete = true;
  };
  View view_of(const Cell& cell, Label label);
  void add_seen_reads(const Cell& cell, Label label, View& view);
  void add_seen_writes(const Cell& cell, Label label, View& view);
  bool is_kept_before(Index event, Label label);
  [[nodiscard]] bool follows(const NumberSet& causes, Index event) const;
  /// The latest come first.
  [[nodiscard]] std::vector<Index> readable(const Cell& cell, const View& view) const;
  static void put_after(Cell& cell, Index chain, const View& view);
  void keep_distinct_values(Cell& cell, std::vector<Index>& writes);
  void choose_source();
  std::vector<Thread::Answer> ways_to_go_on(const std::vector<Index>& sources,
                                            const std::vector<bool>& idles);
  std::vector<Thread::Answer> ways_to_idle(const std::vector<Index>& sources, const std::vector<bool>& idles);
  [[nodiscard]] bool would_write(Index source) const;
  bool is_taken(const Cell& cell, Index source);
  bool counts_reread(Index source);

  // cells.cpp
  Index cell_at(Region& region, Address address, std::size_t size);
  void settle_cells(Region& region, Address address, std::size_t size, bool ends_them);
  void settle(Region& region, Index cell);
  void note_reordering(const Cell& cell, Index source);
  bool read_cell(const Instruction& next, Index cell);
  [[nodiscard]] bool matches(const Instruction& exchange, const Word& value) const;
  Index add_read(Index cell, Label label, const Thread::Answer& answer, bool commutes);
  void number(Index event);
  bool write_cell(Region& region, Index cell, Label label, const Word& value, Index read);
  void offer_to_earlier_reads(const Cell& cell, Index write, const View& view);
  [[nodiscard]] bool is_pinned(Index read) const;
  bool may_be_buffered(Index read, Index write, const View& view);
  [[nodiscard]] Guess guess_of(Index write) const;
  void offer_guess(const Access& read, const Guess& guess);
  void fulfil_guesses(Index write);
  void add_fence(Label label);
  [[nodiscard]] bool is_latest(const Cell& cell, Index write) const;
  [[nodiscard]] Label read_label() const;

  // commuting.cpp
  static constexpr std::string_view rounding_gap =
      "atomic sums of floats were tried in one order, and another may round differently";
  bool joins_batch(Index cell);
  [[nodiscard]] bool has_read(Index write) const;
  bool has_seen_phase(const Cell& cell);
  void note_member(Cell& cell, Index write);
  static void add_summand(Cell& cell, std::uint64_t bits);
  void check_split_batch(Cell& cell, const std::vector<Index>& sources, const std::vector<bool>& idles);
  void need_every_order(const Cell& cell) { notes_.lessons.exact.insert(cell.address); }

  // probe.cpp
  /// Where a thread comes to after a read, by computing alone.
  struct Landing {
    Index at = 0;
    std::uint64_t state = 0;
    std::uint64_t effects = 0;
    bool has_changed = false;
    bool splits_lanes = false;
    /// The outermost loop whose header it has passed. That does not tell landings apart.
    Index loop = none;

    friend bool operator==(const Landing& a, const Landing& b) {
      return std::tie(a.at, a.state, a.effects, a.has_changed, a.splits_lanes) ==
             std::tie(b.at, b.state, b.effects, b.has_changed, b.splits_lanes);
    }
  };
  Word updated(Index at, const Word& old);
  std::vector<bool> find_idle_sources(const std::vector<Index>& sources);
  bool idles_on(const Word& value, std::span<const Word> others, bool& is_peeled);
  Landing land(Index at, const Word& value);
  bool loads_a_constant(const Instruction& next);
  [[nodiscard]] bool rejoins_at_once(Index branch, Index other_arm) const;

  // hoisted.cpp

  void note_if_hoisted(const Spot& spot);
  bool skips_hoisted_load();
  bool drops_value();
  bool compute_with_taint(Index at, std::set<Register>& tainted);

  // waiting.cpp

  [[nodiscard]] std::uint64_t state_at(Index at) const;
  bool pass_header();
  bool counts_repeat(Thread::Visit& visit, std::uint64_t trace);
  bool repeats_round(std::span<const Index> team);
  void make_idle(std::span<const Index> team, Index since, bool has_taken_chance);
  void note_wait(const Cell& cell, Index source, const Spot& spot, Label label);
  void note_sinking_writes(const Cell& awaited, const Spot& spot, Label label);
  /// A write that changes nothing wakes a thread only when nothing else is left to do.
  bool wake(bool counts_silent);
  [[nodiscard]] bool is_outdated(Index thread, bool counts_silent) const;
  bool force();

  // meetings.cpp
  bool meet();
  std::vector<Gathering>& gatherings_of(const Thread& thread, Members members);
  [[nodiscard]] std::vector<Index> position_of(const Thread& thread) const;
  [[nodiscard]] std::uint64_t place_in_code() const;
  void check_alignment(const Gathering& gathering, const machine::Collective& collective);
  void check_phase(const Gathering& gathering);
  [[nodiscard]] bool is_complete(const Gathering& gathering, const Thread& member) const;
  void open_complete(Index member, Members members);
  void add_absent_causes(Gathering& gathering, const Thread& member) const;
  void open(Gathering gathering);
  Index add_meeting(const std::vector<Index>& arrivals, const NumberSet& causes = {});
  void finish_wait(Index meeting, Index arrival);

  // active_lanes.cpp
  [[nodiscard]] bool may_come_to(const Thread& lane, const Thread& other) const;
  bool open_lanes(bool is_last_resort);
  void open_some_lanes(Subgroup& subgroup, Gathering gathering);

  // halting.cpp
  bool halts_cluster(Index task, Index cluster);
  void halt_subgroups(const Group& group);
  /// Also gives the choice, for the write.
  bool halts_before_write(Index& choice);
  void note_rescuer(Index write, Index overwritten);

  // lockstep.cpp
  [[nodiscard]] bool is_with_lanes() const {
    return plan_.is_in_lockstep && self_->subgroup != none && !self_->is_copy();
  }
  bool keeps_step(const Instruction& next);
  void move_lanes(Index subgroup);
  void split_lanes(Subgroup& subgroup, const std::vector<Index>& lanes);

  const Subject& subject_;
  const Plan& plan_;
  Notes& notes_;
  Choices& choices_;
  Oracle& oracle_;
  State state_;
  Log& log_ = state_.log;
  Paths paths_;

  /// Those of the device, and of the host.
  std::array<std::vector<Word>, 2> register_files_;
  /// The thread that runs, with its code and its registers.
  Index id_ = none;
  Thread* self_ = nullptr;
  const Image* image_ = nullptr;
  Word* registers_ = nullptr;
  /// `State::instructions` at which it has run too long on its own; and up to which the deadline knows of
  /// them.
  std::uint64_t patience_ = 0;
  std::uint64_t counted_ = 0;
  /// The read of the update that it is in, and that of whether it was halted before.
  Index open_update_ = none;
  Index halt_choice_ = none;
  std::vector<Word> words_;
  std::vector<std::uint64_t> operands_;
};

/// What `Collective::result` gives to each of the threads, which are in order.
void give_results(const machine::GpuProgram& gpu, std::deque<Thread>& threads,
                  std::span<const Index> members);

}  // namespace fenceline::grid
