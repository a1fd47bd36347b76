// The `.test` files of the Vulkan working group: one directive, instruction or query a line.

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "parse/columns/column.hpp"
#include "parse/columns/modifiers.hpp"
#include "parse/columns/placement.hpp"
#include "parse/front_ends.hpp"
#include "support/limits.hpp"

namespace fenceline::parse {
namespace {

/// A load or store. It is completed at the end, when every `SLOC` and every stored value is known.
struct PendingAccess {
  ThreadId thread;
  std::size_t instruction;
  const Token* name;
  Mode mode;
  bool reads;
  bool writes;
  std::optional<Value> read;
  std::optional<Value> written;
};

class KhronosParser {
 public:
  explicit KhronosParser(Program& program)
      : program_(program),
        tokens_(*program.source, tokenize(*program.source, program.source->start(), Syntax::Columns)),
        locations_(program) {}

  void parse() {
    while (!tokens_.at(Token::Kind::End)) {
      read_line();
      if (!at_line_end()) tokens_.expected("the end of the line");
    }
    if (program_.threads.empty()) tokens_.expected("'NEWTHREAD'");
    for (const auto& [from, to] : synchronized_) {
      program_.system_synchronized.emplace_back(thread_numbered(*from), thread_numbered(*to));
    }
    declare_aliases();
    choose_stored_values();
    std::vector<Expr> wanted;
    for (const PendingAccess& access : accesses_) complete(access, wanted);
    program_.condition.filter = Expr::make(Op::All, bool_type, std::move(wanted));
  }

 private:
  [[nodiscard]] bool at_line_end() const {
    return tokens_.at(Token::Kind::End) || tokens_.peek().starts_line;
  }

  const Token& operand(Token::Kind kind, std::string_view what) {
    if (at_line_end()) tokens_.fail(tokens_.previous().span, fmt::format("expected {} after this", what));
    return tokens_.expect(kind, what);
  }

  void read_line() {
    if (tokens_.accept("NEWQF")) {
      open_group(Scope::QueueFamily);
    } else if (tokens_.accept("NEWWG")) {
      open_group(Scope::Workgroup);
    } else if (tokens_.accept("NEWSG")) {
      open_group(Scope::Subgroup);
    } else if (tokens_.accept("NEWTHREAD")) {
      if (!at_line_end()) next_number_ = tokens_.number(operand(Token::Kind::Number, "a thread's number"));
      open_thread();
    } else if (tokens_.accept("SSW")) {
      const Token& from = operand(Token::Kind::Number, "a thread's number");
      synchronized_.emplace_back(&from, &operand(Token::Kind::Number, "a thread's number"));
    } else if (tokens_.accept("SLOC")) {
      const Token& first = operand(Token::Kind::Name, "a variable");
      const Token& second = operand(Token::Kind::Name, "a variable");
      same_location_[first.text].emplace_back(&first, &second);
      same_location_[second.text].emplace_back(&second, &first);
    } else if (tokens_.at("SATISFIABLE") || tokens_.at("NOSOLUTION")) {
      read_query();
    } else {
      read_instruction();
    }
  }

  /// A group opens narrower ones too. Numbers move on only when a thread comes, so that none is skipped.
  void open_group(Scope level) {
    opened_ = std::max(opened_, level);
    in_thread_ = false;
  }

  void open_thread() {
    Placement placement{.subgroup = 0};
    if (!program_.threads.empty()) {
      placement = program_.threads.back().placement;
      placement.queue_family += static_cast<int>(opened_ >= Scope::QueueFamily);
      placement.workgroup += static_cast<int>(opened_ >= Scope::Workgroup);
      placement.cluster = placement.workgroup;
      placement.subgroup = placement.subgroup.value_or(0) + static_cast<int>(opened_ >= Scope::Subgroup);
    }
    if (!threads_.emplace(next_number_, ThreadId(program_.threads.size())).second)
      tokens_.fail(tokens_.previous().span, fmt::format("there is already a thread {}", next_number_));
    add_thread(program_, placement, tokens_.previous().span);
    ++next_number_;
    opened_ = Scope::None;
    in_thread_ = true;
  }

  [[nodiscard]] ThreadId thread_numbered(const Token& number) const {
    const auto found = threads_.find(tokens_.number(number));
    if (found == threads_.end()) tokens_.fail(number.span, fmt::format("there is no thread {}", number.text));
    return found->second;
  }

  void read_instruction() {
    Mnemonic mnemonic(tokens_);
    if (!in_thread_) open_thread();
    Operation operation = read_operation(mnemonic);
    std::vector<Instruction>& code = program_.bodies.back().code;
    if (code.size() == limits::instructions) mnemonic.fail("is past the limit on a thread's instructions");
    code.push_back({std::move(operation), {mnemonic.span().to(tokens_.previous().span)}});
  }

  Operation read_operation(Mnemonic& mnemonic) {
    if (mnemonic.take("membar"))
      return Fence{.mode = finish_vulkan_mode(mnemonic, VulkanOperation::MemoryBarrier)};
    if (mnemonic.take("cbar")) {
      const Mode mode = finish_vulkan_mode(mnemonic, VulkanOperation::ControlBarrier);
      const Token& number = operand(Token::Kind::Number, "the barrier's number");
      const auto name = barriers_.emplace(tokens_.number(number), barriers_.size()).first->second;
      return Barrier{.members = Barrier::Members::DeclaredAnywhere, .name = name, .mode = mode};
    }
    constexpr auto device_domain = std::to_array<Word<Fence::Kind>>(
        {{"avdevice", Fence::Kind::AvailableToDevice}, {"visdevice", Fence::Kind::VisibleFromDevice}});
    if (const std::optional<Fence::Kind> kind = mnemonic.take(device_domain)) {
      mnemonic.finish();
      return Fence{*kind, {.vulkan = VulkanMode{}}};
    }
    read_access(mnemonic);
    return Load{};
  }

  void read_access(Mnemonic& mnemonic) {
    const bool update = mnemonic.take("rmw");
    const bool reads = mnemonic.take("ld") || update;
    const bool writes = mnemonic.take("st") || update;
    if (!reads && !writes) mnemonic.finish();
    const VulkanOperation one_way = reads ? VulkanOperation::Load : VulkanOperation::Store;
    const Mode mode = finish_vulkan_mode(mnemonic, reads && writes ? VulkanOperation::Update : one_way);
    PendingAccess access{ThreadId(program_.threads.size() - 1),
                         program_.bodies.back().code.size(),
                         &operand(Token::Kind::Name, "a variable"),
                         mode,
                         reads,
                         writes};
    if (tokens_.accept("=")) {
      if (reads) access.read = read_constant(tokens_);
      if (writes) access.written = read_constant(tokens_);
    }
    accesses_.push_back(access);
  }

  void read_query() {
    const Token& first = tokens_.next();
    Expectation query{.satisfiable = first.text == "SATISFIABLE", .no_chains = tokens_.accept("NOCHAINS")};
    bool consistent = false;
    do {
      const bool bracketed = tokens_.accept("(");
      if (tokens_.accept("consistent")) {
        for (const std::string_view rest : {"[", "X", "]"}) tokens_.expect(rest);
        consistent = true;
      } else {
        read_count(query);
      }
      if (bracketed) tokens_.expect(")");
    } while (tokens_.accept("&&"));
    query.supported = query.supported && consistent;
    query.span = first.span.to(tokens_.previous().span);
    program_.expectations.push_back(query);
  }

  void read_count(Expectation& query) {
    if (!tokens_.accept("#")) tokens_.expected("'consistent[X]', '#dr=0' or '#dr>0'");
    const bool races = operand(Token::Kind::Name, "a relation").text == "dr";
    const std::string_view comparison = operand(Token::Kind::Symbol, "a comparison").text;
    const bool zero = tokens_.number(operand(Token::Kind::Number, "a number")) == 0;
    const bool some = comparison == ">" || comparison == "!=";
    if (races && zero && (some || comparison == "=") && query.race.value_or(some) == some) {
      query.race = some;
    } else {
      query.supported = false;
    }
  }

  /// `SLOC` is symmetric and transitive: the first name of each connected set is the location.
  void declare_aliases() {
    for (const auto& [name, links] : same_location_) {
      if (locations_.find(name)) continue;
      locations_.initialise(*links.front().first, 0);
      for (Pairs open = links; !open.empty();) {
        const auto [known, other] = open.back();
        open.pop_back();
        if (locations_.find(other->text)) continue;
        locations_.alias(*other, *known, true);
        const Pairs& more = same_location_.at(other->text);
        open.insert(open.end(), more.begin(), more.end());
      }
    }
  }

  /// A load picks a store by name and value. Where the value alone would not tell that store from the
  /// initial state, or from a store through another name, the store writes an unused value instead.
  void choose_stored_values() {
    std::set<std::pair<Value, Value>> used;
    Value unused = std::numeric_limits<std::int32_t>::max();
    for (const PendingAccess& access : accesses_) {
      const Value address = locations_.access(*access.name, access.mode, {}).address.value;
      if (!access.writes) continue;
      const auto [entry, fresh] =
          stored_.try_emplace({access.name->text, access.written}, access.written.value_or(0));
      while (fresh && (entry->second == 0 || !used.emplace(address, entry->second).second))
        entry->second = unused--;
    }
  }

  void complete(const PendingAccess& pending, std::vector<Expr>& wanted) {
    Body& body = program_.bodies[pending.thread];
    Operation& operation = body.code[pending.instruction].operation;
    const Access access = locations_.access(*pending.name, pending.mode, {});
    const Expr value =
        Expr::constant(pending.writes ? stored_.at({pending.name->text, pending.written}) : 0, long_type);
    if (!pending.reads) {
      operation = Store{access, value};
      return;
    }
    const RegisterId target(body.registers++);
    operation = pending.writes ? Operation(Update{target, access, value}) : Load{target, access};

    const auto source = stored_.find({pending.name->text, pending.read});
    if (!pending.read || (pending.read != 0 && source == stored_.end())) return;
    std::vector<Observable>& observed = program_.condition.observed;
    wanted.push_back(Expr::make(Op::Equal, long_type, Expr::of(RegisterId(observed.size()), long_type),
                                Expr::constant(pending.read == 0 ? 0 : source->second, long_type)));
    observed.push_back({.name = fmt::format("{}:r{}", std::size_t{pending.thread}, std::size_t{target}),
                        .type = long_type,
                        .thread = pending.thread,
                        .id = target,
                        .listed = false});
  }

  using Pairs = std::vector<std::pair<const Token*, const Token*>>;

  Program& program_;
  Tokens tokens_;
  Locations locations_;
  /// The widest group opened since the last thread.
  Scope opened_ = Scope::None;
  bool in_thread_ = false;
  std::uint64_t next_number_ = 0;
  std::map<std::uint64_t, ThreadId> threads_;
  std::map<std::uint64_t, int> barriers_;
  Pairs synchronized_;
  std::map<std::string_view, Pairs> same_location_;
  std::vector<PendingAccess> accesses_;
  /// What is really written, for each name and typed value.
  std::map<std::pair<std::string_view, std::optional<Value>>, Value> stored_;
};

}  // namespace

void parse_khronos(Program& program) { KhronosParser(program).parse(); }

}  // namespace fenceline::parse
