// A candidate as a litmus test. Each write has its place in coherence as its value.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "contrast/candidate.hpp"

namespace fenceline::contrasting {
namespace {

using Syntax = Dialect::Syntax;
using Lines = std::vector<std::string>;

class Writer {
 public:
  Writer(const Candidate& candidate, const Dialect& dialect)
      : steps_(candidate.steps), dialect_(dialect), registers_(steps_.size()) {
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      if (index == 0 || steps_[index].distance > 0) threads_.push_back({index, index});
      threads_.back().end = index + 1;
      if (kind(index).reads()) registers_[index] = fmt::format("r{}", threads_.back().registers++);
      if (!kind(index).is_fence() && std::ranges::count(locations_, steps_[index].location) == 0)
        locations_.push_back(steps_[index].location);
    }
  }

  [[nodiscard]] std::string text(const std::string& name) const {
    constexpr std::array<std::string_view, 4> headers = {"C++", "CUDA", "PTX", "Vulkan"};
    const bool has_columns = dialect_.syntax >= Syntax::Ptx;
    Lines declarations;
    for (const std::size_t location : locations_) {
      const std::string type =
          dialect_.syntax == Syntax::Cpp && is_always_atomic(location) ? "std::atomic<int> " : "int ";
      declarations.push_back(has_columns ? name_of(location) + "=0;" : type + name_of(location) + ';');
    }
    return fmt::format("{} {}\n{{ {} }}\n{}exists ({})\n",
                       headers.at(static_cast<std::size_t>(dialect_.syntax)), name,
                       fmt::join(declarations, " "), has_columns ? columns() : blocks(), condition());
  }

 private:
  struct Thread {
    std::size_t first = 0;
    std::size_t end = 0;
    int registers = 0;
  };

  [[nodiscard]] const Kind& kind(std::size_t index) const { return dialect_.kinds[steps_[index].kind]; }
  [[nodiscard]] std::string name_of(std::size_t location) const {
    return {std::string_view("xyzwuvst")[std::ranges::find(locations_, location) - locations_.begin()]};
  }
  [[nodiscard]] std::string place(std::size_t index) const { return name_of(steps_[index].location); }
  [[nodiscard]] bool is_always_atomic(std::size_t location) const {
    return std::ranges::none_of(steps_, [&](const Candidate::Step& step) {
      return step.location == location && dialect_.kinds[step.kind].is_plain();
    });
  }
  /// Of the writes to a location, how many have a rank up to this.
  [[nodiscard]] int writes_up_to(std::size_t location, std::size_t rank) const {
    return static_cast<int>(std::ranges::count_if(steps_, [&](const Candidate::Step& step) {
      return step.location == location && dialect_.kinds[step.kind].writes() && step.rank <= rank;
    }));
  }
  [[nodiscard]] int written(std::size_t index) const {
    return writes_up_to(steps_[index].location, steps_[index].rank);
  }
  [[nodiscard]] int read(std::size_t index) const {
    return steps_[index].source ? written(*steps_[index].source) : 0;
  }

  [[nodiscard]] std::string condition() const {
    Lines parts;
    for (std::size_t thread = 0; thread < threads_.size(); ++thread) {
      for (std::size_t index = threads_[thread].first; index < threads_[thread].end; ++index) {
        if (kind(index).reads())
          parts.push_back(fmt::format("{}:{} == {}", thread, registers_[index], read(index)));
      }
    }
    for (const std::size_t location : locations_) {
      const int last = writes_up_to(location, SIZE_MAX);
      if (last > 1 || (parts.empty() && location == locations_.back()))
        parts.push_back(fmt::format("{} == {}", name_of(location), last));
    }
    return parts.empty() ? "0 == 0" : fmt::format("{}", fmt::join(parts, " /\\ "));
  }

  [[nodiscard]] std::string heading(std::size_t thread) const {
    std::vector<int> groups(dialect_.levels.size());
    for (std::size_t other = 1; other <= thread; ++other) {
      // A group's number counts within the next wider one.
      const int level = steps_[threads_[other].first].distance - 2;
      if (level < 0) continue;
      std::fill_n(groups.begin(), level, 0);
      ++groups[level];
    }
    if (dialect_.syntax == Syntax::Vulkan)
      return fmt::format("P{}@sg {},wg {},qf {}", thread, groups[0], groups[1], groups[2]);
    if (groups.empty()) return fmt::format("P{}", thread);
    return fmt::format("P{}@cta {},gpu {}", thread, groups[0], groups.size() > 1 ? groups[1] : 0);
  }

  // C++ and CUDA.

  [[nodiscard]] std::string statement(std::size_t index) const {
    constexpr std::array<std::string_view, 6> orders = {"",        "relaxed", "acquire",
                                                        "release", "acq_rel", "seq_cst"};
    const Kind& own = kind(index);
    const bool is_cuda = dialect_.syntax == Syntax::Cuda;
    const std::string order = fmt::format("{}::memory_order_{}", is_cuda ? "cuda" : "std",
                                          orders.at(static_cast<std::size_t>(own.mode.order)));
    const std::string_view scope =
        own.mode.scope == Scope::Workgroup ? "cuda::thread_scope_block" : "cuda::thread_scope_device";
    if (own.is_fence())
      return is_cuda ? fmt::format("cuda::atomic_thread_fence({}, {})", order, scope)
                     : fmt::format("std::atomic_thread_fence({})", order);
    std::string value = std::to_string(written(index));
    if (const std::optional<std::size_t> data = steps_[index].data) {
      const int more = written(index) - read(*data);
      value = more == 0 ? registers_[*data]
                        : fmt::format("{} {} {}", registers_[*data], more > 0 ? '+' : '-', std::abs(more));
    }
    if (own.is_plain()) return own.reads() ? place(index) : fmt::format("{} = {}", place(index), value);
    const std::string object = is_cuda ? fmt::format("cuda::atomic_ref<int, {}>({})", scope, place(index))
                               : is_always_atomic(steps_[index].location)
                                   ? place(index)
                                   : fmt::format("std::atomic_ref<int>({})", place(index));
    return own.writes()
               ? fmt::format("{}.{}({}, {})", object, own.reads() ? "exchange" : "store", value, order)
               : fmt::format("{}.load({})", object, order);
  }

  [[nodiscard]] std::string blocks() const {
    std::string text;
    for (std::size_t thread = 0; thread < threads_.size(); ++thread) {
      text += heading(thread) + " {\n";
      std::size_t depth = 1;
      const auto add = [&](const std::string& line) { text += std::string(2 * depth, ' ') + line + '\n'; };
      for (std::size_t index = threads_[thread].first; index < threads_[thread].end; ++index) {
        add(kind(index).reads()
                ? fmt::format("{}{} = {};", depth == 1 ? "int " : "", registers_[index], statement(index))
                : statement(index) + ';');
        if (!steps_[index].guards) continue;
        for (std::size_t later = index + 1; later < threads_[thread].end && depth == 1; ++later) {
          if (kind(later).reads()) add(fmt::format("int {} = 0;", registers_[later]));
        }
        add(fmt::format("if ({} == {}) {{", registers_[index], read(index)));
        ++depth;
      }
      while (depth-- > 0) add("}");
    }
    return text;
  }

  // PTX and Vulkan.

  [[nodiscard]] static std::string ptx_mnemonic(const Kind& own) {
    constexpr std::array<std::string_view, 6> orders = {"weak",    "relaxed", "acquire",
                                                        "release", "acq_rel", "sc"};
    constexpr std::array<std::string_view, 7> scopes = {"", "", ".cta", "", "", ".gpu", ".sys"};
    const bool updates = own.reads() && own.writes();
    return fmt::format("{}.{}{}{}",
                       own.is_fence() ? "fence"
                       : updates      ? "atom"
                       : own.reads()  ? "ld"
                                      : "st",
                       orders.at(static_cast<std::size_t>(own.mode.order)),
                       scopes.at(static_cast<std::size_t>(own.mode.scope)), updates ? ".exch" : "");
  }

  [[nodiscard]] static std::string vulkan_mnemonic(const Kind& own) {
    constexpr std::array<std::string_view, 5> orders = {"", "", ".acq", ".rel", ".acq_rel"};
    constexpr std::array<std::string_view, 6> scopes = {"", ".sg", ".wg", "", ".qf", ".dv"};
    const VulkanMode& mode = own.mode.vulkan.value();
    const std::string_view coherence = own.is_fence()     ? ""
                                       : !own.is_plain()  ? ".atom"
                                       : mode.available   ? ".av"
                                       : mode.visible     ? ".vis"
                                       : mode.non_private ? ".nonpriv"
                                                          : "";
    return fmt::format("{}{}{}{}{}{}{}",
                       own.is_fence()  ? "membar"
                       : !own.writes() ? "ld"
                       : own.reads()   ? "rmw"
                                       : "st",
                       coherence, orders.at(static_cast<std::size_t>(own.mode.order)),
                       scopes.at(static_cast<std::size_t>(own.mode.scope)),
                       mode.semantics != 0 ? ".semsc0" : "", mode.make_available ? ".semav" : "",
                       mode.make_visible ? ".semvis" : "");
  }

  [[nodiscard]] Lines column(std::size_t thread) const {
    Lines cells = {heading(thread)};
    bool has_guard = false;
    for (std::size_t index = threads_[thread].first; index < threads_[thread].end; ++index) {
      const Kind& own = kind(index);
      const std::optional<std::size_t> data = steps_[index].data;
      if (data)
        cells.push_back(
            fmt::format("add t{}, {}, {}", index, registers_[*data], written(index) - read(*data)));
      Lines operands;
      if (own.reads()) operands.push_back(registers_[index]);
      if (!own.is_fence()) operands.push_back(place(index));
      if (own.writes()) operands.push_back(data ? fmt::format("t{}", index) : std::to_string(written(index)));
      cells.push_back(fmt::format("{} {}",
                                  dialect_.syntax == Syntax::Ptx ? ptx_mnemonic(own) : vulkan_mnemonic(own),
                                  fmt::join(operands, ", ")));
      if (steps_[index].guards)
        cells.push_back(fmt::format("bne {}, {}, END", registers_[index], read(index)));
      has_guard = has_guard || steps_[index].guards;
    }
    if (has_guard) cells.emplace_back("END:");
    return cells;
  }

  [[nodiscard]] std::string columns() const {
    std::vector<Lines> all;
    for (std::size_t thread = 0; thread < threads_.size(); ++thread) all.push_back(column(thread));
    std::string text;
    for (std::size_t row = 0; row < std::ranges::max(all, {}, &Lines::size).size(); ++row) {
      Lines cells;
      for (const Lines& one : all)
        cells.push_back(fmt::format("{:<{}}", row < one.size() ? one[row] : "",
                                    std::ranges::max(one, {}, &std::string::size).size()));
      text += fmt::format(" {} ;\n", fmt::join(cells, " | "));
    }
    return text;
  }

  const std::vector<Candidate::Step>& steps_;
  const Dialect& dialect_;
  std::vector<Thread> threads_;
  /// Of each step that reads.
  Lines registers_;
  /// In the order of their first use.
  std::vector<std::size_t> locations_;
};

}  // namespace

std::string text_of(const Candidate& candidate, const Dialect& dialect, const std::string& name) {
  return Writer(candidate, dialect).text(name);
}

}  // namespace fenceline::contrasting
