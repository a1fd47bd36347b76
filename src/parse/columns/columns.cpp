// A PTX or Vulkan test: its declarations, and what a cell may hold.

#include "parse/columns/instructions.hpp"
#include "parse/columns/placement.hpp"
#include "parse/columns/rows.hpp"
#include "parse/condition.hpp"
#include "parse/front_ends.hpp"

namespace fenceline::parse {
namespace {

class ColumnParser {
 public:
  ColumnParser(Program& program, std::uint32_t offset, bool holds_places)
      : program_(program),
        tokens_(*program.source, tokenize(*program.source, offset, Syntax::Columns)),
        locations_(program),
        ptx_(program.language == Language::Ptx),
        holds_places_(holds_places) {}

  void parse() {
    skip_blocks(tokens_);
    read_thread_row(tokens_, program_);
    const std::size_t rows = tokens_.position();
    columns_.reserve(program_.threads.size());
    for (std::size_t i = 0; i < program_.threads.size(); ++i)
      columns_.emplace_back(tokens_, locations_, program_, ThreadId(i));

    tokens_.rewind(0);
    read_blocks(tokens_, [&] { read_declaration(); });
    tokens_.rewind(rows);
    read_rows(tokens_,
              {.code = [&](ThreadId thread) -> ColumnCode& { return columns_[thread]; },
               .read_instruction = [&](ThreadId thread) { read_instruction(columns_[thread]); },
               .holds_places = holds_places_},
              program_);
    for (Column& column : columns_) column.finish();
    locations_.settle_types();
    if (ptx_) check_ptx_barriers(program_);

    parse_condition(tokens_,
                    {.local = [&](ThreadId thread,
                                  const std::string& name) { return columns_[thread].find_register(name); },
                     .locals = [&](ThreadId thread) { return columns_[thread].register_names(); },
                     .alias = [&](const std::string& name) { return locations_.find(name); }},
                    program_);
  }

 private:
  void read_declaration() {
    const std::string_view second = tokens_.peek(1).text;
    if (second == ":") {
      Column& column = columns_[read_thread_name(tokens_, program_)];
      tokens_.next();
      tokens_.accept("%");
      const Token& name = tokens_.expect(Token::Kind::Name, "a register");
      column.initialise(name, read_initial_value());
    } else if (second == "@" || second == "aliases") {
      read_alias();
    } else if (second != "=" && tokens_.accept("ssw")) {
      if (ptx_) tokens_.fail(tokens_.previous().span, "'ssw' is Vulkan's: PTX has no such relation");
      const ThreadId from = read_thread_name(tokens_, program_);
      const ThreadId to = read_thread_name(tokens_, program_);
      if (from == to) tokens_.fail(tokens_.previous().span, "a thread cannot synchronize with itself");
      program_.system_synchronized.emplace_back(from, to);
    } else {
      const bool bracketed = tokens_.accept("[");
      const Token& name = tokens_.expect(Token::Kind::Name, "a declaration such as 'x = 0;'");
      if (bracketed) tokens_.expect("]");
      const bool is_any = tokens_.at("=") && tokens_.peek(1).text == "any";
      if (is_any) tokens_.rewind(tokens_.position() + 2);
      locations_.initialise(name, is_any ? std::nullopt : std::optional(read_initial_value()));
    }
  }

  Value read_initial_value() { return tokens_.accept("=") ? read_constant(tokens_) : 0; }

  void read_alias() {
    const Token& name = tokens_.expect(Token::Kind::Name, "the alias's name");
    bool generic = true;
    if (ptx_ && tokens_.accept("@")) {
      generic = tokens_.accept("generic");
      if (!generic && !tokens_.accept("surface") && !tokens_.accept("texture") && !tokens_.accept("constant"))
        tokens_.expected("'generic', 'surface', 'texture' or 'constant'");
    }
    tokens_.expect("aliases");
    locations_.alias(name, tokens_.expect(Token::Kind::Name, "a location"), generic);
  }

  void read_instruction(Column& column) {
    if (tokens_.accept("@")) {
      const bool negated = tokens_.accept("!");
      Expr predicate = column.read_value();
      column.guard(negated ? Expr::negation(std::move(predicate)) : std::move(predicate));
    }
    Mnemonic mnemonic(tokens_);
    const bool known =
        ptx_ ? read_ptx_instruction(mnemonic, column) : read_vulkan_instruction(mnemonic, column);
    if (!known && !read_register_instruction(mnemonic, column)) mnemonic.finish();
  }

  Program& program_;
  Tokens tokens_;
  Locations locations_;
  bool ptx_;
  bool holds_places_;
  std::vector<Column> columns_;
};

}  // namespace

void parse_columns(Program& program, std::uint32_t offset, const Sites* editable) {
  ColumnParser(program, offset, editable != nullptr).parse();
}

}  // namespace fenceline::parse
