#pragma once

#include <memory>

#include "support/deadline.hpp"

namespace fenceline::solve {

class Session;

/// What the tasks of one test share: a Z3 context, made when it is first needed.
class Workspace {
 public:
  Workspace() = default;

  /// The work that Z3 counts depends on what its context has seen before. So each budget of work gets a new
  /// context, and a verdict does not depend on which tasks came earlier. Deadlines with no budget share one.
  std::shared_ptr<Session> session(const Deadline& deadline);
  /// Forgets a session, so that no later task gets it.
  void discard(const Session& session);

 private:
  std::shared_ptr<Session> shared_;
  std::shared_ptr<Session> budgeted_;
  std::shared_ptr<const void> budget_;
};

}  // namespace fenceline::solve
