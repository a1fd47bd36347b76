#include "portability.hpp"

#include <fenceline/portability.hpp>

#include <utility>

namespace fenceline::command {
namespace {

class PortabilityTask final : public Task {
 public:
  PortabilityTask(Session& session, TableOptions style) : session_(session), style_(std::move(style)) {}

  Delivery work(const Test& test, const Options& options) override {
    const std::vector<std::string>& named = session_.arguments.models;
    const ColumnSpec column = session_.models.column(named.empty() ? test.default_model() : named.front());
    Portability table = portability(test, column.model, column.options.applied_to(options));
    table.model = column.name;
    return digest(table);
  }

  Delivery give_up(const Result& result) override {
    return digest({.file = result.file, .test = result.test, .model = result.model, .notes = result.notes});
  }

 private:
  [[nodiscard]] Status status_for(const Portability& table) const {
    if (session_.arguments.status_is_difference) return difference_status(table.agreement());
    if (table.fails_as_assumed == Verdict::Yes) return Status::Violation;
    return table.fails_as_assumed == Verdict::No && table.weakest_is_proved ? Status::Fine : Status::Unknown;
  }

  Delivery digest(const Portability& table) {
    const bool is_json = session_.arguments.format == Format::Json;
    const bool is_listed =
        !style_.only_differences || session_.inputs.size() == 1 || table.agreement() != Agreement::Same;
    const std::string text = !is_listed ? "" : is_json ? to_json(table) : to_table(table, style_);
    return [this, status = status_for(table), text, is_json] {
      session_.record(status);
      if (text.empty()) return;
      if (!is_json && std::exchange(has_table_, true)) session_.output.write("\n");
      session_.output.write(text);
    };
  }

  Session& session_;
  TableOptions style_;
  bool has_table_ = false;
};

}  // namespace

void run_portability(Session& session, const TableOptions& style) {
  if (session.arguments.models.size() > 1)
    throw Error("the columns of --portability are subgroup sizes, so it takes one model");
  if ((style.format == TableFormat::Html || style.format == TableFormat::Csv) && session.inputs.size() != 1)
    throw Error("in HTML and CSV, --portability takes one test");
  PortabilityTask task(session, style);
  session.run(task);
}

Status difference_status(Agreement agreement) {
  if (agreement == Agreement::Differs) return Status::Violation;
  return agreement == Agreement::Same ? Status::Fine : Status::Unknown;
}

}  // namespace fenceline::command
