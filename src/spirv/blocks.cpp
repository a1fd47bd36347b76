#include "spirv/blocks.hpp"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/depth_first_search.hpp>
#include <boost/graph/dominator_tree.hpp>

namespace fenceline::spirv {
namespace {

using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS>;

/// Boost's search for dominators recurses along a path.
constexpr std::size_t most_blocks = 20'000;

bool ends_block(std::string_view op) {
  return op.starts_with("OpBranch") || op.starts_with("OpReturn") || op == "OpSwitch" ||
         op == "OpUnreachable" || op == "OpKill" || op == "OpTerminateInvocation";
}

Graph graph_of(const Module& module, const Function& function) {
  Graph graph(function.blocks.size());
  for (std::size_t from = 0; from < function.blocks.size(); ++from) {
    const Instruction& last = function.blocks[from].instructions.back();
    if (!last.op.starts_with("OpBranch") && last.op != "OpSwitch") continue;
    for (std::size_t at = last.op == "OpBranch" ? 0 : 1; at < last.operands.size(); ++at) {
      const Operand& target = last.operands[at];
      if (target.id == absent) continue;
      if (!function.block_of.contains(target.id))
        throw module.error(last.span, fmt::format("{} is not a label of this function", target.text));
      boost::add_edge(from, function.block_of.at(target.id), graph);
    }
  }
  return graph;
}

struct Postorder : boost::default_dfs_visitor {
  std::vector<std::size_t>* order;
  void finish_vertex(std::size_t block, const Graph& /*graph*/) const { order->push_back(block); }
};

void sort_blocks(const Module& module, Function& function) {
  const Graph graph = graph_of(module, function);
  std::vector<std::size_t> order;
  std::vector<boost::default_color_type> colours(function.blocks.size());
  boost::depth_first_visit(graph, 0, Postorder{{}, &order}, colours.data());
  std::vector<Block> sorted;
  function.block_of.clear();
  std::ranges::reverse(order);
  for (const std::size_t at : order) {
    function.block_of[function.blocks[at].label] = sorted.size();
    sorted.push_back(function.blocks[at]);
  }
  function.blocks = std::move(sorted);
}

/// A block comes after its dominators, so two sweeps number the tree.
void number_dominators(const Module& module, Function& function) {
  std::vector<Block>& blocks = function.blocks;
  std::vector<std::size_t> parents(blocks.size());
  boost::lengauer_tarjan_dominator_tree(graph_of(module, function), 0, parents.data());
  std::vector<std::size_t> sizes(blocks.size(), 1);
  for (std::size_t at = blocks.size() - 1; at > 0; --at) sizes[parents[at]] += sizes[at];
  blocks[0].end = 1;
  for (std::size_t at = 1; at < blocks.size(); ++at) {
    blocks[at].first = blocks[parents[at]].end;
    blocks[at].end = blocks[at].first + 1;
    blocks[parents[at]].end += sizes[at];
  }
}

}  // namespace

Function read_function(const Module& module, const Instruction& start) {
  const std::string name = module.name(start.result);
  // glslang adds the types of the parameters.
  Function function{
      std::string(name.empty() ? module.spelling(start.result) : name.substr(0, name.find('(')))};
  const Instruction* const first = module.instructions.data();
  const Instruction* const end = first + module.instructions.size();
  const Instruction* const head = &start > first && (&start - 1)->op == "OpLine" ? &start - 1 : &start;
  const Instruction* label = nullptr;
  for (const Instruction* at = &start + 1;; ++at) {
    if (at == end || at->op == "OpFunction") throw module.error(start.span, "this function has no end");
    if (label != nullptr && (at->op == "OpLabel" || at->op == "OpFunctionEnd"))
      throw module.error(label->span, "this block does not end in a branch or a return");
    if (at->op == "OpFunctionEnd") break;
    if (at->op == "OpLabel") {
      if (at->result == absent) throw module.error(at->span, "a label needs an id");
      if (function.head.empty()) function.head = {head, at};
      label = at;
    } else if (label != nullptr && ends_block(at->op)) {
      function.block_of[label->result] = function.blocks.size();
      function.blocks.push_back({label->result, {label + 1, at + 1}});
      label = nullptr;
    }
  }
  if (function.blocks.empty()) refuse("the function '{}' has no body", function.name);
  if (function.blocks.size() > most_blocks)
    throw module.error(start.span,
                       fmt::format("a function has more than the limit of {} blocks", most_blocks));
  sort_blocks(module, function);
  number_dominators(module, function);
  return function;
}

}  // namespace fenceline::spirv
