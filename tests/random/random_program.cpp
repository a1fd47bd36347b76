#include <fmt/format.h>
#include <fmt/ranges.h>

#include "random/generate.hpp"

namespace fenceline::random {
namespace {

using Statement = Sketch::Statement;

/// Operands of `+` are evaluated in no fixed order, so every text is put together from a braced list.
std::string join(std::initializer_list<std::string> parts) {
  return fmt::format("{}", fmt::join(parts.begin(), parts.end(), ""));
}

class Generator {
 public:
  Generator(Dice& dice, Language language, Features features)
      : dice_(dice), language_(language), features_(features) {}

  Sketch program() {
    Sketch sketch{.language = language_, .declarations = declarations()};
    const int threads = 2 + static_cast<int>(dice_.one_in(3));
    for (int id = 0; id < threads; ++id) {
      if (id > 0 && dice_.one_in(5)) {
        sketch.threads.push_back(sketch.threads.back());
        continue;
      }
      Sketch::Thread& thread = sketch.threads.emplace_back(Sketch::Thread{placement()});
      for (int left = 1 + dice_.below(6 - threads); left > 0; --left)
        thread.statements.push_back(statement());
    }
    sketch.observed = {"x", "y"};
    sketch.condition = join({dice_.pick({"exists", "~exists", "forall"}), " (x == ", constant()});
    // Threads that no question tells apart are those that symmetry applies to.
    if (!dice_.one_in(4)) {
      for (int id = 0; id < 2 * threads; ++id)
        sketch.observed.push_back(fmt::format("{}:r{}", id / 2, id % 2));
      sketch.condition += join({dice_.pick({" /\\ ", " \\/ "}), "1:r0 == ", constant()});
    }
    sketch.condition += ")";
    return sketch;
  }

 private:
  [[nodiscard]] bool has_columns() const { return language_ >= Language::Ptx; }
  std::string constant() { return dice_.pick({"0", "1", "1", "2"}); }
  std::string local() { return dice_.pick({"r0", "r1"}); }
  std::string operand() {
    return features_.dependencies && dice_.one_in(4) ? local() : dice_.pick({"1", "2"});
  }

  std::string declarations() {
    if (language_ == Language::Ptx) return "x=0; y=0; z @ generic aliases x;";
    if (language_ == Language::Vulkan) return "x=0; y=0; z aliases x;";
    return "int x, y, a[2];";
  }

  std::string placement() {
    if (language_ == Language::Cpp) return "";
    if (language_ == Language::Vulkan)
      return join({"@sg ", dice_.pick({"0", "1"}), ",wg ", dice_.pick({"0", "1"}), ",qf 0"});
    return join({"@cta ", dice_.pick({"0", "1"}), ",gpu ", dice_.pick({"0", "0", "0", "1"})});
  }

  std::string location() {
    if (!dice_.one_in(10)) return dice_.pick({"x", "y"});
    if (has_columns()) return "z";
    return features_.dependencies ? join({"a[", local(), " & 1]"}) : "a[0]";
  }

  Statement statement() {
    const std::string label = fmt::format("L{}", labels_++);
    if (features_.loops && dice_.one_in(12)) {
      const std::string poll = operation(dice_.one_in(3) ? 'c' : 'r', "r0");
      if (has_columns()) return {label + ":", poll, join({"beq r0, ", constant(), ", ", label})};
      return {"do {", poll, join({"} while (r0 == ", constant(), ");"})};
    }
    if (!features_.dependencies || !dice_.one_in(5)) return {any_operation()};
    if (has_columns())
      return {join({"bne ", local(), ", ", constant(), ", ", label}), any_operation(), label + ":"};
    return {join({"if (", local(), " == ", constant(), ")"}), any_operation(),
            dice_.one_in(2) ? "else " + any_operation() : ""};
  }

  std::string any_operation() {
    const char kind = dice_.pick({"r", "r", "r", "r", "w", "w", "w", "w", "u", "c", "f", "f", "o"})[0];
    return operation(kind, local());
  }

  /// A read, write, update, compare-exchange, fence or other operation, by its first letter.
  std::string operation(char kind, const std::string& target) {
    if (language_ == Language::Ptx) return in_ptx(kind, target);
    if (language_ == Language::Vulkan) return in_vulkan(kind, target);
    return in_cpp(kind, target);
  }

  std::string cpp_order(std::initializer_list<std::string> orders) {
    return "std::memory_order_" + (features_.seq_cst && dice_.one_in(4) ? "seq_cst" : dice_.pick(orders));
  }

  std::string in_cpp(char kind, const std::string& target) {
    const bool is_cuda = language_ == Language::Cuda;
    const std::string scope = "cuda::thread_scope_" + dice_.pick({"block", "device", "system"});
    const std::string place = location();
    const std::string atomic =
        join({is_cuda ? "cuda::atomic_ref<int, " + scope : "std::atomic_ref<int", ">(", place, ")."});
    const std::string any_order = cpp_order({"relaxed", "acquire", "release", "acq_rel"});
    const bool is_plain = dice_.one_in(6);
    switch (kind) {
      case 'r':
        return target + " = " +
               (is_plain ? place : atomic + "load(" + cpp_order({"relaxed", "acquire"}) + ")") + ";";
      case 'w':
        if (is_plain) return place + " = " + operand() + ";";
        return join({atomic, "store(", operand(), ", ", cpp_order({"relaxed", "release"}), ");"});
      case 'u':
        return join({target, " = ", atomic, dice_.pick({"exchange(", "fetch_add("}), operand(), ", ",
                     any_order, ");"});
      case 'c':
        return join({"{ ", target, " = ", constant(), "; ", atomic, "compare_exchange_",
                     dice_.pick({"strong(", "strong(", "weak("}), target, ", ", operand(), ", ", any_order,
                     "); }"});
      case 'f':
        return is_cuda ? "cuda::atomic_thread_fence(" + any_order + ", " + scope + ");"
                       : "std::atomic_thread_fence(" + any_order + ");";
      default:
        return is_cuda ? "__syncthreads();" : join({"assert(", target, " != ", constant(), ");"});
    }
  }

  std::string in_ptx(char kind, const std::string& target) {
    const std::string scope = dice_.pick({".cta ", ".gpu ", ".gpu ", ".sys "});
    const std::string order = dice_.pick({".relaxed", ".acquire", ".release", ".acq_rel"}) + scope;
    const bool is_weak = dice_.one_in(3);
    switch (kind) {
      case 'r':
        return join({is_weak ? "ld.weak " : dice_.pick({"ld.relaxed", "ld.acquire"}) + scope, target, ", ",
                     location()});
      case 'w':
        return join({is_weak ? "st.weak " : dice_.pick({"st.relaxed", "st.release"}) + scope, location(),
                     ", ", operand()});
      case 'u':
        return join(
            {dice_.pick({"atom.add", "atom.exch"}), order, target, ", ", location(), ", ", operand()});
      case 'c':
        return join({"atom.cas", order, target, ", ", location(), ", ", constant(), ", ", operand()});
      case 'f':
        return dice_.pick({"fence.sc", "fence.acq_rel"}) + scope;
      default:
        return dice_.pick({"bar.cta.sync 0", "bar.cta.sync 0", "bar.cta.arrive 0", "fence.proxy.alias"});
    }
  }

  std::string vulkan_order(std::initializer_list<std::string> orders) {
    std::string order = dice_.pick(orders);
    if (order.empty()) return order;
    return join({order, dice_.pick({".semsc0", ".semsc0.semsc1", ".semsc1"}),
                 order != ".acq" && dice_.one_in(2) ? ".semav" : "",
                 order != ".rel" && dice_.one_in(2) ? ".semvis" : ""});
  }

  std::string in_vulkan(char kind, const std::string& target) {
    const std::string scope = dice_.pick({".sg", ".wg", ".qf", ".dv", ".dv"});
    const std::string place = location();
    const std::string storage = place == "y" ? ".sc1 " : ".sc0 ";
    const std::string update = "rmw.atom" + scope + vulkan_order({"", ".acq", ".rel", ".acq_rel"});
    const auto access = [&](const std::string& order, const std::string& coherent) {
      const std::string atomic = ".atom" + scope + vulkan_order({"", order});
      return dice_.pick({"", ".nonpriv", coherent + scope, atomic, atomic, atomic}) + storage;
    };
    switch (kind) {
      case 'r':
        return "ld" + access(".acq", ".vis") + target + ", " + place;
      case 'w':
        return join({"st", access(".rel", ".av"), place, ", ", operand()});
      case 'u':
        return join({update, dice_.pick({"", ".add"}), storage, target, ", ", place, ", ", operand()});
      case 'c':
        return join({update, ".cas", storage, target, ", ", place, ", ", constant(), ", ", operand()});
      case 'f':
        return "membar" + scope + vulkan_order({".acq", ".rel", ".acq_rel"});
      default:
        return "cbar.wg" + vulkan_order({"", ".acq_rel"}) + " 0";
    }
  }

  Dice& dice_;
  Language language_;
  Features features_;
  int labels_ = 0;
};

}  // namespace

Sketch random_program(Dice& dice, Language language, Features features) {
  return Generator(dice, language, features).program();
}

Sketch random_exits(Dice& dice) {
  Sketch sketch{.language = Language::Cuda,
                .declarations = "cuda::atomic<int> x, y;",
                .observed = {"x", "y"},
                .condition = "exists (1:r0 == 1)"};
  for (int id = 0, threads = 2 + dice.below(2); id < threads; ++id) {
    Sketch::Thread& thread = sketch.threads.emplace_back(Sketch::Thread{"@cta 0,gpu 0"});
    const auto load = [&](const std::string& target) {
      return join({target, " = ", dice.pick({"x", "x", "y"}), ".load(cuda::memory_order_relaxed);"});
    };
    const auto store = [&] {
      return join({dice.pick({"x", "x", "y"}), ".store(", dice.pick({"1", "1", "2"}),
                   ", cuda::memory_order_relaxed);"});
    };
    const std::string barrier = dice.pick({"__syncthreads();", "__syncthreads();", "__syncwarp(7);"});
    const std::string test = dice.pick({"r0 == 0", "r0 == 1", "r0 != 1", "r0 == 2", "r0 - r0", "r1 && !r0"});
    if (id > 0 || dice.one_in(3)) thread.statements = {{load("r0")}};
    if (dice.one_in(4)) thread.statements.push_back({load("r1")});
    if (id == 0) {
      thread.statements.push_back({barrier});
    } else if (dice.one_in(5)) {
      thread.statements.push_back({"while (r0 == 0)", load("r0")});
    } else {
      thread.statements.push_back({"if (" + test + ")", dice.one_in(5) ? store() : barrier});
    }
    if (id == 0 || dice.one_in(3)) thread.statements.push_back({store()});
    sketch.observed.push_back(fmt::format("{}:r0", id));
  }
  return sketch;
}

}  // namespace fenceline::random
