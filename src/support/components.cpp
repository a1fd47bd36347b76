#include "support/components.hpp"

#define BOOST_ALLOW_DEPRECATED_HEADERS
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/dominator_tree.hpp>
#include <boost/graph/strong_components.hpp>

namespace fenceline {

std::vector<bool> reachable_from(std::size_t vertices, const EdgeList& edges, std::size_t root) {
  const boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS> graph(edges.begin(), edges.end(),
                                                                                vertices);
  std::vector<boost::default_color_type> colors(vertices);
  boost::breadth_first_search(graph, root, boost::color_map(colors.data()));
  std::vector<bool> reached(vertices);
  for (std::size_t vertex = 0; vertex < vertices; ++vertex)
    reached[vertex] = colors[vertex] != boost::white_color;
  return reached;
}

std::vector<std::size_t> strong_components(std::size_t vertices, const EdgeList& edges) {
  const boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS> graph(edges.begin(), edges.end(),
                                                                                vertices);
  std::vector<std::size_t> component(vertices);
  boost::strong_components(graph, component.data());
  return component;
}

std::vector<std::size_t> immediate_dominators(std::size_t vertices, const EdgeList& edges, std::size_t root) {
  const boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS> graph(edges.begin(),
                                                                                     edges.end(), vertices);
  std::vector<std::size_t> dominator(vertices, root);
  boost::lengauer_tarjan_dominator_tree(
      graph, root,
      boost::make_iterator_property_map(dominator.begin(), boost::get(boost::vertex_index, graph)));
  return dominator;
}

}  // namespace fenceline
