#include <fenceline/fix.hpp>
#include <fenceline/report.hpp>

#include "commands.hpp"
#include "overwrite.hpp"
#include "session.hpp"

namespace fenceline::command {
namespace {

Status status_of_fix(const Fix& fix) {
  if (fix.status == Fix::Status::Impossible || fix.status == Fix::Status::Partial) return Status::Violation;
  return fix.status == Fix::Status::Unknown ? Status::Unknown : Status::Fine;
}

class FixTask final : public Task {
 public:
  /// The file for the new test is opened first, so that a bad path is found before the search.
  explicit FixTask(Session& session)
      : session_(session), new_test_(session.arguments.new_test, &session.watchdog) {}

  Delivery work(const Test& test, const Options& options) override {
    const Model model = session_.models.for_test(test);
    if (test.is_program()) refuse_patch_over_source(session_.arguments, {});
    const auto search = session_.arguments.weaken           ? weaken
                        : session_.arguments.target.empty() ? fix
                                                            : fix_for_webgpu;
    Fix result = search(test, model, options);
    if (test.is_program()) refuse_patch_over_source(session_.arguments, result.changes);
    return deliver(std::move(result));
  }

  Delivery give_up(const Result& result) override {
    return deliver({.status = Fix::Status::Unknown, .reasons = result.notes, .result = result});
  }

 private:
  Delivery deliver(Fix result) {
    return [this, result = std::move(result)] {
      session_.record(status_of_fix(result));
      const std::string report = session_.arguments.format == Format::Json
                                     ? to_json(result)
                                     : to_text(result, {.colour = session_.output.wants_colour()});
      const bool writes_test = !session_.arguments.new_test.empty();
      if (writes_test && new_test_.is_standard()) {
        complain(report);
      } else {
        session_.output.write(report);
      }
      const bool has_test = result.status != Fix::Status::Impossible && result.status != Fix::Status::Unknown;
      if (!writes_test || !has_test || session_.watchdog.status() != 0) return;
      new_test_.write(result.result.is_program ? result.diff : result.text);
      new_test_.commit();
    };
  }

  Session& session_;
  Output new_test_;
};

}  // namespace

void run_fix(const Arguments& arguments) {
  if (arguments.weaken && !arguments.target.empty()) throw Error("--weaken cannot be used with --target");
  Session session(arguments);
  session.require_one_test();
  FixTask task(session);
  session.run(task);
}

}  // namespace fenceline::command
