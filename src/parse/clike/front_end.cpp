// The front end for C, C++, CUDA and GLSL. syntax/ turns the text into trees, translate/ turns those into
// instructions, and builtins/ is what each language provides without a declaration.

#include "parse/clike/syntax/parser.hpp"
#include "parse/clike/syntax/preprocessor.hpp"
#include "parse/clike/translate/constants.hpp"
#include "parse/clike/translate/declarations.hpp"
#include "parse/clike/translate/herd_state.hpp"
#include "parse/clike/translate/places.hpp"
#include "parse/clike/translate/statements.hpp"
#include "parse/condition.hpp"
#include "parse/front_ends.hpp"

namespace fenceline::parse::clike {
namespace {

class FrontEnd {
 public:
  FrontEnd(Program& program, std::uint32_t offset)
      : program_(program),
        preprocessor_(program),
        tokens_(*program.source, preprocessor_.run(offset)),
        test_(Parser(tokens_, program.language).test()),
        context_(program) {
    context_.frame = &outside_;
  }

  void run() {
    for (const Declaration& declaration : test_) declare(context_, declaration);
    declare_locations(context_, test_);
    // Initialisers wait until now, since a constructor may be defined after its object.
    // NOLINTNEXTLINE(modernize-loop-convert): a static local in a constructor adds to the list
    for (std::size_t i = 0, count = context_.globals.size(); i < count; ++i) {
      initialize_global(context_, context_.globals[i]);
    }
    const std::vector<ThreadGroup> groups = place_threads(context_, test_);
    if (groups.empty()) {
      context_.fail(tokens_.previous().span, "the test has no threads: add {}",
                    context_.is(Language::Cuda)   ? "'kernel<<<2, 1>>> { ... }'"
                    : context_.is(Language::Glsl) ? "'dispatch(2, 1) { ... }'"
                                                  : "'P0 { ... }' or 'threads(2) { ... }'");
    }
    for (const ThreadGroup& group : groups) add_body(group);
    parse_condition(tokens_,
                    {[&](ThreadId thread, const std::string& name) { return find_local(thread, name); },
                     [&](ThreadId thread) { return local_names(thread); },
                     [&](const std::string& name) { return find_constant(name); }},
                    program_);
  }

 private:
  void add_body(const ThreadGroup& group) {
    std::unique_ptr<Unit> unit =
        build_unit(context_, std::span(context_.threads).subspan(group.first, group.count), [&] {
          Frame frame{group.syntax};
          Namespace names{&context_.root};
          const Override current(context_.frame, &frame);
          const Override scope(context_.scope, &names);
          enter_thread(context_, group, test_);
          translate_code(context_, group.syntax->code);
        });
    for (std::size_t i = 0; i < group.count; ++i) {
      auto& initial = program_.threads[group.first + i].initial;
      for (const auto& [values, id] : unit->initial) initial.emplace_back(id, values[i]);
      for (const Unit::Stacked& local : unit->stacked) {
        const std::string name = fmt::format("{}:{}", group.first + i, local.name);
        initial.emplace_back(local.address, address_of(add_object(context_, name, *local.type, local.span)));
      }
    }
    program_.bodies.push_back(std::move(unit->code.body()));
    units_.push_back(std::move(unit));
  }

  [[nodiscard]] std::optional<Observable> find_local(ThreadId thread, const std::string& name) const {
    const auto& visible = units_[program_.threads[thread].body]->visible;
    const auto found = visible.find(std::string_view(name).substr(0, name.find_first_of(".[")));
    if (found == visible.end()) return std::nullopt;
    const Operand& place = found->second;
    std::vector<Cell> cells;
    flatten(*place.type, std::string(found->first), cells);
    const auto cell = std::ranges::find(cells, name, &Cell::name);
    if (cell == cells.end()) return std::nullopt;
    Observable result{.type = cell->type, .is_pointer = cell->is_pointer};
    if (place.local != nullptr) {
      result.id = RegisterId(place.local->first + (cell - cells.begin()));
      return result;
    }
    for (const auto& [id, address] : program_.threads[thread].initial) {
      if (id == RegisterId(place.expr.value)) result.address = address + (cell - cells.begin());
    }
    return result;
  }

  [[nodiscard]] std::vector<std::string> local_names(ThreadId thread) const {
    std::vector<std::string> names;
    for (const auto& entry : units_[program_.threads[thread].body]->visible) names.emplace_back(entry.first);
    return names;
  }

  std::optional<Value> find_constant(const std::string& name) {
    if (std::vector<Token> expansion = preprocessor_.expansion_of(name, tokens_.previous().span);
        !expansion.empty()) {
      Tokens tokens(*program_.source, std::move(expansion));
      return constant(context_, Parser(tokens, program_.language).expression());
    }
    const auto found = context_.root.values.find(name);
    const auto* value = found == context_.root.values.end() ? nullptr : std::get_if<Operand>(&found->second);
    return value != nullptr && !value->is_place ? std::optional(value->expr.value) : std::nullopt;
  }

  Program& program_;
  Preprocessor preprocessor_;
  Tokens tokens_;
  std::vector<Declaration> test_;
  Context context_;
  /// The frame of initialisers and constants.
  Frame outside_;
  std::vector<std::unique_ptr<Unit>> units_;
};

}  // namespace
}  // namespace fenceline::parse::clike

void fenceline::parse::parse_c_like(Program& program, std::uint32_t offset) {
  clike::FrontEnd(program, offset).run();
}
