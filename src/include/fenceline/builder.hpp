#pragma once

#include <fenceline/test.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

/// Builds a test in code, as a compiler's test harness would:
///
///     using namespace fenceline::build;
///     TestBuilder test("MP");
///     const Location data = test.location("data"), flag = test.location("flag");
///     ThreadBuilder writer = test.thread(), reader = test.thread();
///     writer.store(data, 1, Order::Relaxed);
///     writer.store(flag, 1, Order::Release);
///     const Term seen = reader.load(flag, Order::Acquire);
///     const Term value = reader.load(data, Order::Relaxed);
///     test.exists(seen == 1 && value == 0);
///     const fenceline::Test built = test.build();
///
/// The result is a C++ test, or a CUDA test if it has a placement, a narrower scope than `System` or a
/// barrier; or a PTX or Vulkan test, if the builder was made for that. `Test::text` shows it as source, which
/// is what reports quote and what `fix` edits. Values are `int`. Misuse, such as a register of another
/// thread, throws `Error`.
namespace fenceline::build {

/// `Plain` is a non-atomic access.
enum class Order { Plain, Relaxed, Acquire, Release, AcqRel, SeqCst };
enum class Scope { Block, Device, System };
enum class Update { Exchange, Add, Subtract, And, Or, Xor };

/// How a PTX alias reaches its location.
enum class Proxy { Generic, Surface, Texture, Constant };

struct Draft;

/// A constant, a register, or an expression over them. A condition may also have final values of locations.
class Term {
 public:
  Term(int constant);

  friend Term operator+(const Term& a, const Term& b) { return {a, "+", b}; }
  friend Term operator-(const Term& a, const Term& b) { return {a, "-", b}; }
  friend Term operator*(const Term& a, const Term& b) { return {a, "*", b}; }
  friend Term operator/(const Term& a, const Term& b) { return {a, "/", b}; }
  friend Term operator%(const Term& a, const Term& b) { return {a, "%", b}; }
  friend Term operator&(const Term& a, const Term& b) { return {a, "&", b}; }
  friend Term operator|(const Term& a, const Term& b) { return {a, "|", b}; }
  friend Term operator^(const Term& a, const Term& b) { return {a, "^", b}; }
  friend Term operator==(const Term& a, const Term& b) { return {a, "==", b}; }
  friend Term operator!=(const Term& a, const Term& b) { return {a, "!=", b}; }
  friend Term operator<(const Term& a, const Term& b) { return {a, "<", b}; }
  friend Term operator<=(const Term& a, const Term& b) { return {a, "<=", b}; }
  friend Term operator>(const Term& a, const Term& b) { return {a, ">", b}; }
  friend Term operator>=(const Term& a, const Term& b) { return {a, ">=", b}; }
  friend Term operator&&(const Term& a, const Term& b) { return {a, "&&", b}; }
  friend Term operator||(const Term& a, const Term& b) { return {a, "||", b}; }
  friend Term operator!(const Term& a) { return {a, "==", 0}; }

  /// As a condition spells it. That of a register or location is its name in `Result::variables`.
  [[nodiscard]] const std::string& name() const { return in_condition_; }

 private:
  friend class ColumnWriter;
  friend class Location;
  friend class TestBuilder;
  friend class ThreadBuilder;

  /// One register or location. A copy of a builder has those that were made before the copy.
  using Declaration = std::shared_ptr<const std::string>;

  Term(const Declaration& declaration, std::optional<std::size_t> thread);
  Term(const Term& left, const std::string& symbol, const Term& right);

  /// Empty for a constant.
  std::vector<Declaration> uses_;
  /// The one thread that can compute it. Unset for a constant, and if only a condition can.
  std::optional<std::size_t> thread_;
  std::string in_code_;
  std::string in_condition_;
  /// The outermost operator, or nothing.
  std::string symbol_;
  std::shared_ptr<const Term> left_;
  std::shared_ptr<const Term> right_;
};

/// A shared `int`. As a term, it is the location's final value.
class Location : public Term {
 private:
  friend class TestBuilder;
  using Term::Term;
};

/// Appends to one thread's code. Copies are handles to the same thread. Registers are named r0, r1, ... in
/// the order in which they are made, so moving a load renames them. To compare the states of two tests that
/// differ in that way, give the registers names.
class ThreadBuilder {
 public:
  /// Each access that reads returns a new register, with the value read.
  Term load(const Location& location, Order order, Scope scope = Scope::System);
  void store(const Location& location, const Term& value, Order order, Scope scope = Scope::System);
  Term update(Update operation, const Location& location, const Term& operand, Order order,
              Scope scope = Scope::System);
  /// A strong one: it succeeded if the result equals `expected`.
  Term compare_exchange(const Location& location, const Term& expected, const Term& desired, Order success,
                        Order failure, Scope scope = Scope::System);
  void fence(Order order, Scope scope = Scope::System);
  /// `__syncthreads()`.
  void barrier();

  /// The same three, into a register with a name, which is as for `local`.
  Term load(const std::string& name, const Location& location, Order order, Scope scope = Scope::System);
  Term update(const std::string& name, Update operation, const Location& location, const Term& operand,
              Order order, Scope scope = Scope::System);
  Term compare_exchange(const std::string& name, const Location& location, const Term& expected,
                        const Term& desired, Order success, Order failure, Scope scope = Scope::System);

  // Any instruction of a PTX or Vulkan test, by its mnemonic. `build` throws if that is not a valid one. In
  // such a test, the operations above are what `translate` makes of them.

  /// One that returns what it reads: `read("ld.vis.wg.sc1", x)`, `read("atom.acquire.gpu.cas", x, {0, 1})`.
  Term read(const std::string& mnemonic, const Location& location, const std::vector<Term>& operands = {});
  Term read(const std::string& name, const std::string& mnemonic, const Location& location,
            const std::vector<Term>& operands = {});
  /// One that does not: `write("st.release.cluster", x, 1)`, `write("red.add", x, 1)`.
  void write(const std::string& mnemonic, const Location& location, const Term& value);
  /// One with no location: `run("fence.proxy.alias")`, `run("cbar.acq_rel.wg.semsc0", {1})`.
  void run(const std::string& mnemonic, const std::vector<Term>& operands = {});

  /// A new register.
  Term local(const Term& value);
  /// A new register that states list as `name`, wherever it is made. That is a C identifier which no location
  /// and no other register of the thread has, other than r0, r1, ...
  Term local(const std::string& name, const Term& value);
  /// A later change to a register.
  void assign(const Term& target, const Term& value);
  void assert_that(const Term& condition);

  /// What the callbacks append becomes the two arms.
  void if_then(const Term& condition, const std::function<void()>& then,
               const std::function<void()>& otherwise = {});
  /// What `body` appends runs again and again, until the term that it returns is true.
  void repeat_until(const std::function<Term()>& body);

 private:
  friend class TestBuilder;
  ThreadBuilder(std::shared_ptr<Draft> draft, std::size_t index) : draft_(std::move(draft)), index_(index) {}

  [[nodiscard]] const std::string& code(const Term& term) const;
  std::string object(const Location& location, Order order, Scope scope);
  void check_name(const std::string& name) const;
  /// An empty name stands for the next of r0, r1, ...
  Term new_register(std::string name);
  Term load_into(const std::string& name, const Location& location, Order order, Scope scope);
  Term update_into(const std::string& name, Update operation, const Location& location, const Term& operand,
                   Order order, Scope scope);
  Term compare_exchange_into(const std::string& name, const Location& location, const Term& expected,
                             const Term& desired, Order success, Order failure, Scope scope);
  Term read_into(const std::string& name, const std::string& mnemonic, const Location& location,
                 const std::vector<Term>& operands);
  Term set_new(const std::string& name, const std::string& value);
  Term local_into(const std::string& name, const Term& value);
  /// Of an instruction, after the cells that compute them.
  std::vector<std::string> operands_of(const std::string& mnemonic, const Location* location,
                                       const std::vector<Term>& values);
  void append(const std::string& line);

  std::shared_ptr<Draft> draft_;
  std::size_t index_;
};

/// Collects locations, threads and a condition. Use one from one thread at a time.
class TestBuilder {
 public:
  explicit TestBuilder(const std::string& name);
  /// For `Language::Ptx` or `Language::Vulkan`, whose arithmetic wraps.
  TestBuilder(const std::string& name, Language language);
  /// A copy is a test of its own, to make a variant of. It has the locations, threads and registers so far,
  /// and their terms serve in both. A `ThreadBuilder` stays with the builder that gave it: see `thread_at`.
  TestBuilder(const TestBuilder& other);
  TestBuilder& operator=(const TestBuilder& other);
  TestBuilder(TestBuilder&&) noexcept = default;
  TestBuilder& operator=(TestBuilder&&) noexcept = default;
  ~TestBuilder() = default;

  /// `name` is a C identifier, other than a register's name.
  Location location(const std::string& name, int initial = 0);
  /// A second name for a location, in a PTX or Vulkan test. Only PTX has other proxies.
  Location alias(const std::string& name, const Location& location, Proxy proxy = Proxy::Generic);
  /// A thread in a block of its own, and one in the given block of the given GPU.
  ThreadBuilder thread();
  ThreadBuilder thread(unsigned block, unsigned device = 0);
  /// In a Vulkan test, a block is a workgroup and a GPU is a queue family. A thread is alone in its subgroup,
  /// unless this names one.
  ThreadBuilder thread(unsigned block, unsigned device, unsigned subgroup);
  /// A thread that is already there, counting from 0.
  ThreadBuilder thread_at(std::size_t index);

  /// Lists a register or location in the states, though the condition does not name it.
  void observe(const Term& variable);
  /// Only executions whose final state satisfies every filter count.
  void filter(const Term& condition);
  /// The condition. A later call replaces an earlier one.
  void exists(const Term& outcome);
  void never(const Term& outcome);
  void forall(const Term& claim);

  /// The test so far. The builder may go on, to make a variant of it.
  [[nodiscard]] Test build() const;

 private:
  void check_name(const std::string& name) const;
  [[nodiscard]] const std::string& condition(const Term& term) const;

  std::shared_ptr<Draft> draft_;
};

}  // namespace fenceline::build
