// The front end for C, C++, CUDA and GLSL. syntax/ turns the text into trees, translate/ turns those into
// instructions, and builtins/ is what each language provides without a declaration.

#include <fenceline/error.hpp>

#include "parse/clike/builtins/kernel.hpp"
#include "parse/clike/builtins/mutex.hpp"
#include "parse/clike/syntax/parser.hpp"
#include "parse/clike/syntax/preprocessor.hpp"
#include "parse/clike/translate/addresses.hpp"
#include "parse/clike/translate/constants.hpp"
#include "parse/clike/translate/declarations.hpp"
#include "parse/clike/translate/globals.hpp"
#include "parse/clike/translate/herd_state.hpp"
#include "parse/clike/translate/interface.hpp"
#include "parse/clike/translate/kernel_dialect.hpp"
#include "parse/clike/translate/places.hpp"
#include "parse/clike/translate/pointers.hpp"
#include "parse/clike/translate/sites.hpp"
#include "parse/clike/translate/statements.hpp"
#include "parse/condition.hpp"
#include "parse/front_ends.hpp"
#include "parse/languages.hpp"

namespace fenceline::parse::clike {
namespace {

/// The text, up to its final condition, as trees.
struct Trees {
  Trees(const Program& program, std::uint32_t offset)
      : language(program.language),
        preprocessor(program),
        tokens(*program.source, preprocessor.run(offset)),
        test(Parser(tokens, language).test()) {}

  Language language;
  Preprocessor preprocessor;
  Tokens tokens;
  std::vector<Declaration> test;
};

bool has_record(const Type& type) {
  return type.is(Type::Kind::Record) ||
         (type.is(Type::Kind::Array) && (!type.name.empty() || has_record(*type.element)));
}

/// See `Context::is_untyped`.
enum class Typing : std::uint8_t { AsDeclared, Untyped };

class Translation {
 public:
  Translation(Program& program, Trees& syntax, Survey surveyed, const Sites* editable, Typing typing)
      : program_(program), syntax_(syntax), context_(program) {
    if (editable != nullptr) prepare_for_editing(context_, *editable);
    context_.frame = &outside_;
    context_.surveyed = std::move(surveyed);
    context_.includes = syntax.preprocessor.includes();
    context_.is_herd = is_in_herd_dialect(context_, syntax.test);
    context_.is_untyped = typing == Typing::Untyped;
  }

  /// Fills in the program's objects and threads.
  const Survey& run() {
    add_ranks(context_);
    for (const Declaration& declaration : syntax_.test) {
      if (!is_typed_location(context_, declaration)) declare(context_, declaration);
    }
    declare_locations(context_, syntax_.test);
    join_blocks(context_);
    initialize_globals(context_);
    const std::vector<ThreadGroup> groups = place_threads(context_, syntax_.test);
    if (groups.empty()) {
      context_.fail(syntax_.tokens.previous().span, "the test has no threads: add {}",
                    context_.is(Language::Cuda)   ? "'kernel<<<2, 1>>> { ... }'"
                    : context_.is(Language::Glsl) ? "'dispatch(2, 1) { ... }'"
                                                  : "'P0 { ... }' or 'threads(2) { ... }'");
    }
    for (const ThreadGroup& group : groups) add_body(group);
    // A copy cannot carry the lack of a value out of memory, so it carries any value.
    for (const std::size_t object : unset_objects_) {
      const bool may_be_copied = context_.copies_from_memory && has_record(*context_.object_types[object]);
      for (Cell& cell : program_.objects[object].cells)
        cell.start = may_be_copied ? Cell::Start::Any : Cell::Start::Unset;
    }
    name_ranks(context_);
    survey_regions(context_);
    survey_mutexes(context_);
    return context_.survey;
  }

  void read_condition() {
    ConditionNames names{[&](ThreadId thread, const std::string& name) { return find_local(thread, name); },
                         [&](ThreadId thread) { return local_names(thread); },
                         [&](const std::string& name) { return find_constant(name); },
                         [&](const std::string& name) { return find_alias(name); }};
    names.names_are_addresses = names.lists_any_register = context_.is_herd && context_.is(Language::Linux);
    parse_condition(syntax_.tokens, names, program_);
    for (Observable& observed : program_.condition.observed) observed.is_pointer |= context_.is_untyped;
    for (const std::unique_ptr<Unit>& unit : units_) program_.bodies.push_back(std::move(unit->code.body()));
  }

 private:
  void add_body(const ThreadGroup& group) {
    std::unique_ptr<Unit> unit =
        build_unit(context_, std::span(context_.threads).subspan(group.first, group.count), [&] {
          Frame frame{group.syntax};
          Namespace names{&context_.root};
          const Override current(context_.frame, &frame);
          const Override scope(context_.scope, &names);
          enter_thread(context_, group, syntax_.test);
          translate_code(context_, group.syntax->code);
          check_all_unlocked(context_);
          end_thread_locals(context_);
          if (context_.is(Language::Linux)) survey_sections(context_);
        });
    for (std::size_t i = 0; i < group.count; ++i) {
      auto& initial = program_.threads[group.first + i].initial;
      for (const auto& [values, id] : unit->initial) initial.emplace_back(id, values[i]);
      for (const Unit::Stacked& local : unit->stacked) {
        const std::string name = fmt::format("{}:{}", group.first + i, local.name);
        const std::size_t object = add_object(context_, name, *local.type, local.span);
        initial.emplace_back(local.address, address_of(object));
        if (local.may_be_unset) unset_objects_.push_back(object);
      }
    }
    units_.push_back(std::move(unit));
  }

  /// A local that has no value in the end may show any.
  std::optional<Observable> find_local(ThreadId thread, const std::string& name) {
    Unit& unit = *units_[program_.threads[thread].body];
    const auto found = unit.visible.find(std::string_view(name).substr(0, name.find_first_of(".[")));
    if (found == unit.visible.end()) return std::nullopt;
    const Operand& place = found->second;
    std::vector<Cell> cells;
    flatten(*place.type, std::string(found->first), cells);
    const auto cell = std::ranges::find(cells, name, &Cell::name);
    if (cell == cells.end()) return std::nullopt;
    Observable result{.type = cell->type, .is_pointer = cell->is_pointer};
    if (place.local != nullptr) {
      result.id = RegisterId(place.local->first + (cell - cells.begin()));
      if (settled_.emplace(&unit, result.id).second)
        settle(unit.code, *place.local, cell - cells.begin(), place.span);
      return result;
    }
    for (const auto& [id, address] : program_.threads[thread].initial) {
      if (id == RegisterId(place.expr.value)) result.address = address + cell->offset;
    }
    if (result.address == 0) return std::nullopt;
    Cell::Start& start = program_.cell_at(result.address)->start;
    if (start == Cell::Start::Unset) start = Cell::Start::Any;
    return result;
  }

  [[nodiscard]] std::optional<Value> find_alias(const std::string& name) const {
    const auto found = context_.aliases.find(name);
    return found == context_.aliases.end() ? std::nullopt : std::optional(found->second);
  }

  [[nodiscard]] std::vector<std::string> local_names(ThreadId thread) const {
    std::vector<std::string> names;
    for (const auto& [name, place] : units_[program_.threads[thread].body]->visible) {
      std::vector<Cell> cells;
      flatten(*place.type, std::string(name), cells);
      for (Cell& cell : cells) names.push_back(std::move(cell.name));
    }
    return names;
  }

  std::optional<Value> find_constant(const std::string& name) {
    if (std::vector<Token> expansion =
            syntax_.preprocessor.expansion_of(name, syntax_.tokens.previous().span);
        !expansion.empty()) {
      Tokens tokens(*program_.source, std::move(expansion));
      return constant(context_, Parser(tokens, syntax_.language).expression());
    }
    const auto found = context_.root.values.find(name);
    const auto* value = found == context_.root.values.end() ? nullptr : std::get_if<Operand>(&found->second);
    return value != nullptr && !value->is_place ? std::optional(value->expr.value) : std::nullopt;
  }

  Program& program_;
  Trees& syntax_;
  Context context_;
  /// The frame of initialisers and constants.
  Frame outside_;
  std::vector<std::unique_ptr<Unit>> units_;
  std::vector<std::size_t> unset_objects_;
  std::set<std::pair<const Unit*, RegisterId>> settled_;
};

void start_again(Program& program) {
  program.objects.clear();
  program.threads.clear();
  program.sites = {};
}

void translate_test(Program& program, Trees& syntax, const Sites* editable, Typing typing) {
  Translation first(program, syntax, {}, editable, typing);
  Survey survey = first.run();
  if (!survey.matters()) return first.read_condition();
  // The table of ranks moves every variable, so the survey's addresses must be found anew.
  if (survey.needs_ranks()) {
    start_again(program);
    survey = Translation(program, syntax, survey, editable, typing).run();
  }
  start_again(program);
  Translation last(program, syntax, survey, editable, typing);
  last.run();
  last.read_condition();
}

/// A test in herd7's dialect has its declared types if it keeps addresses only in pointers of the right type.
Typing typing_of_kernel_test(Program& program, Trees& syntax) {
  if (!is_in_herd_dialect(Context(program), syntax.test)) return Typing::AsDeclared;
  bool is_well_typed = false;
  try {
    is_well_typed = !Translation(program, syntax, {}, nullptr, Typing::AsDeclared).run().casts_addresses;
  } catch (const Error&) {
    // A fault that is not one of types is found again.
    is_well_typed = false;
  }
  start_again(program);
  return is_well_typed ? Typing::AsDeclared : Typing::Untyped;
}

}  // namespace
}  // namespace fenceline::parse::clike

void fenceline::parse::parse_c_like(Program& program, std::uint32_t offset, const Sites* editable) {
  clike::Trees syntax(program, offset);
  clike::Typing typing = clike::Typing::AsDeclared;
  if (program.language == Language::C && clike::is_for_the_kernel(syntax.tokens, syntax.test)) {
    program.language = Language::Linux;
    program.traits = traits_of(Language::Linux);
    typing = clike::typing_of_kernel_test(program, syntax);
  }
  clike::translate_test(program, syntax, editable, typing);
}
