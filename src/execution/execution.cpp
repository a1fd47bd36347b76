#include "execution/execution.hpp"

namespace fenceline {

ValuesRead values_read(const Execution& execution) {
  ValuesRead values(execution.threads.size());
  for (const Execution::Event& event : execution.events) {
    if (event.is_read()) values[event.thread.value()].push_back(event.value);
  }
  return values;
}

}  // namespace fenceline
