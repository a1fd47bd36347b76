// The loaded code says which atomic operations there are, and with which orders, whatever constants and
// macros they come through. The text at their places says how another order would be written.

#include <algorithm>
#include <array>
#include <deque>

#include "fix/patch/find_sites.hpp"
#include "fix/patch/find_statement.hpp"
#include "fix/patch/operations.hpp"
#include "fix/patch/patcher.hpp"
#include "fix/writer.hpp"

namespace fenceline::fixes {
namespace {

/// Any number of changes to the user's own files is cheaper than one to a system header.
constexpr int system_header_cost = 32 * change_cost;

constexpr std::array orders_of_fences = {Order::Acquire, Order::Release, Order::AcqRel, Order::SeqCst};

/// The sites of one file, and the operations that they belong to.
struct FoundSites {
  std::map<Span, std::pair<OperationSite, const LoadedOperation*>> operations;
  /// By where they begin. One that has several operations takes no fence, and has null.
  std::map<std::uint32_t, std::pair<FencedStatement, const LoadedOperation*>> statements;
};

bool is_in_c(const CodeFile& file, Language language) {
  const Source& source = *file.source;
  return language != Language::Cpp || source.name().ends_with(".c") || has_part(source.text(), "stdatomic.h");
}

/// Where another order can be written for the operation at `at`.
std::optional<OperationSite> site_of(const CodeFile& file, bool is_c, CodeText::Offset at,
                                     const LoadedOperation& operation) {
  if (!operation.shape || !operation.takes_order) return std::nullopt;
  std::optional<OperationSite> call = find_call(file.code, at, *operation.shape);
  if (file.code.is_rust() || operation.is_call) {
    if (call && file.code.is_rust()) call->spelling = OperationSite::Spelling::Rust;
    return call && call->order ? call : std::nullopt;
  }
  // C has operators on `_Atomic` without the header that has the functions.
  const bool has_functions = !is_c || has_part(file.source->text(), "atomic_");
  return call || !has_functions ? call : find_operator(file.code, at, *operation.shape, is_c);
}

FoundSites find_sites(const CodeFile& file, bool is_c, std::span<const LoadedOperation> operations) {
  FoundSites found;
  for (const LoadedOperation& operation : operations) {
    const std::optional<CodeText::Offset> at = file.offset_of(operation.frame);
    if (!at) continue;
    const std::optional<OperationSite> site = site_of(file, is_c, *at, operation);
    if (site) found.operations.try_emplace(site->whole, *site, &operation);
    const auto statement = find_statement(file.code, site ? site->whole : find_operand(file.code, *at));
    if (!statement) continue;
    const auto [entry, is_new] =
        found.statements.try_emplace(statement->site.span.begin, *statement, &operation);
    const bool is_access = operation.shape && operation.shape->kind != OperationSite::Kind::Fence;
    if (!is_new || !is_access || !operation.takes_fences) entry->second.second = nullptr;
  }
  return found;
}

Notation notation_of(const CodeFile& file, bool is_c, const Sites& sites) {
  const auto is_standard = [&](const OperationSite& site) {
    return !site.order || has_part(file.code.text(*site.order), "memory_order") ||
           (!is_c && !file.code.text(site.name).starts_with("__"));
  };
  Notation notation{.fence_orders = orders_of_fences};
  if (file.code.is_rust()) {
    notation.fence_form = Notation::FenceForm::Rust;
  } else if (std::ranges::none_of(sites.operations, is_standard) &&
             !has_part(file.source->text(), is_c ? "<stdatomic.h>" : "<atomic>")) {
    // The built-ins need no header.
    notation.order_prefix = "__ATOMIC_";
  } else if (!is_c) {
    notation.order_prefix = "std::memory_order_";
    notation.has_methods = true;
  }
  return notation;
}

class OrderPatcher final : public Patcher {
 public:
  OrderPatcher(const Program& program, Direction direction);

  [[nodiscard]] Program version_with(const Candidate& candidate) override;
  [[nodiscard]] Program version_that_fails_at(std::size_t point) const override;
  [[nodiscard]] Patch write(const Candidate& candidate) const override;

 private:
  /// A source file, as a test that has only a text and sites, which is all that the writers need.
  struct File {
    Program text;
    bool is_system_header = false;
    /// Its part of `points_`.
    std::size_t first_point = 0;
    std::size_t end_point = 0;
  };

  void add_file(std::span<const LoadedOperation> operations, Direction direction);
  [[nodiscard]] Program with_image(machine::Image image) const;

  const Program& program_;
  CodeFiles code_files_;
  std::vector<LoadedOperation> operations_;
  std::deque<File> files_;
  /// For each point, the operation that it changes, or puts a fence next to.
  std::vector<const LoadedOperation*> targets_;
};

OrderPatcher::OrderPatcher(const Program& program, Direction direction)
    : program_(program), operations_(loaded_operations(*program.image, code_files_)) {
  for (auto first = operations_.begin(); first != operations_.end();) {
    const auto end = std::find_if(first, operations_.end(), [&](const LoadedOperation& other) {
      return other.frame.file != first->frame.file;
    });
    // One test cannot show that a library needs less than it has.
    if (first->frame.owner == Frame::Owner::User || direction == Direction::Stronger)
      add_file({first, end}, direction);
    first = end;
  }
  for (const LoadedOperation& operation : operations_) {
    const auto changes_it = [&](const EditPoint& point) {
      return targets_[&point - points_.data()] == &operation &&
             !std::holds_alternative<FenceSlot>(point.place);
    };
    const Order limit = direction == Direction::Stronger ? Order::SeqCst : Order::Relaxed;
    const bool is_at_limit = operation.shape && operation.shape->order == limit;
    if (operation.frame.owner == Frame::Owner::User && !is_at_limit &&
        std::ranges::none_of(points_, changes_it))
      add_fixed_place(operation.frame.file, operation.frame.line);
  }
}

void OrderPatcher::add_file(std::span<const LoadedOperation> operations, Direction direction) {
  const Frame& first = operations.front().frame;
  const CodeFile* const code = code_files_.find(first.file);
  if (code == nullptr) return;
  File& file = files_.emplace_back(File{{code->source}, first.owner != Frame::Owner::User, points_.size()});
  const bool is_c = is_in_c(*code, program_.language);
  const FoundSites found = find_sites(*code, is_c, operations);

  Sites& sites = file.text.sites;
  for (const auto& [span, operation] : found.operations) sites.operations.push_back(operation.first);
  for (const auto& [begin, statement] : found.statements) sites.statements.push_back(statement.first.site);
  file.text.traits.notation = notation_of(*code, is_c, sites);
  std::vector<FenceSlot> slots;
  for (const StatementSite& site : sites.statements) {
    const auto& [statement, operation] = found.statements.at(site.span.begin);
    if (operation != nullptr && statement.takes_fence_before) slots.push_back({&site, Side::Before});
    if (operation != nullptr && statement.takes_fence_after) slots.push_back({&site, Side::After});
  }
  const AllowedStrengths allowed(file.text, Vocabulary::C, SubgroupScope::Withheld);
  for (EditPoint& point : find_edit_points(file.text, slots, allowed, direction)) {
    for (EditPoint::Alternative& alternative : std::span(point.alternatives).subspan(1))
      alternative.cost += file.is_system_header ? system_header_cost : 0;
    targets_.push_back(std::holds_alternative<FenceSlot>(point.place)
                           ? found.statements.at(point.span().begin).second
                           : found.operations.at(point.span()).second);
    points_.push_back(std::move(point));
  }
  file.end_point = points_.size();
}

Program OrderPatcher::with_image(machine::Image image) const {
  Program version = program_;
  version.image = std::make_shared<const machine::Image>(std::move(image));
  return version;
}

Program OrderPatcher::version_with(const Candidate& candidate) {
  machine::Image image = *program_.image;
  for (std::size_t i = 0; i < points_.size(); ++i) {
    if (candidate[i] == 0) continue;
    const Strength& wanted = points_[i].alternatives[candidate[i]].strength;
    for (const machine::PlaceId place : targets_[i]->places) {
      machine::Edit& edit = image.edits[place];
      if (const auto* const slot = std::get_if<FenceSlot>(&points_[i].place)) {
        Order& fence = slot->side == Side::Before ? edit.fence_before : edit.fence_after;
        fence = joined(fence, wanted.mode.order);
      } else {
        edit.order = wanted.present ? wanted.mode.order : Order::Relaxed;
        if (std::get<const OperationSite*>(points_[i].place)->kind == OperationSite::Kind::CompareExchange)
          edit.failure = wanted.failure;
      }
    }
  }
  return with_image(std::move(image));
}

Program OrderPatcher::version_that_fails_at(std::size_t point) const {
  machine::Image image = *program_.image;
  make_fail(image, targets_[point]->instructions);
  return with_image(std::move(image));
}

Patch OrderPatcher::write(const Candidate& candidate) const {
  Patch patch;
  for (const File& file : files_) {
    const auto part_of = [&](const auto& all) {
      return std::vector(all.data() + file.first_point, all.data() + file.end_point);
    };
    if (patch.add(file.text, part_of(points_), part_of(candidate)) && file.is_system_header)
      patch.system_headers.push_back(file.text.source->name());
  }
  return patch;
}

}  // namespace

std::unique_ptr<Patcher> order_patcher(const Program& program, Direction direction) {
  return std::make_unique<OrderPatcher>(program, direction);
}

}  // namespace fenceline::fixes
