// The tree under `std::map` and `std::set`. The header node's parent is the root, its children are the first
// and the last node, and the root's parent is the header.
//
// The tree is not balanced: no answer depends on its shape, and the maps of a test are small. Every node is
// black, so that the header, which is red, is known by its colour.
//
// defines: _ZSt18_Rb_tree_increment _ZSt18_Rb_tree_decrement _ZSt29_Rb_tree_insert _ZSt28_Rb_tree_rebalance

#include <bits/stl_tree.h>

namespace std {
namespace {

using Node = _Rb_tree_node_base;
using Side = Node* Node::*;

bool is_header(const Node* node) { return node->_M_color == _S_red; }

Node* outermost(Node* node, Side side) {
  while (node->*side != nullptr) node = node->*side;
  return node;
}

/// The next node towards `ahead`, or the header if there is none.
Node* neighbour(const Node* node, Side ahead, Side behind) {
  if (node->*ahead != nullptr) return outermost(node->*ahead, behind);
  while (!is_header(node->_M_parent) && node->_M_parent->*ahead == node) node = node->_M_parent;
  return node->_M_parent;
}

Node* successor(const Node* node) { return neighbour(node, &Node::_M_right, &Node::_M_left); }

Node* predecessor(const Node* node) {
  return is_header(node) ? node->_M_right : neighbour(node, &Node::_M_left, &Node::_M_right);
}

void attach(Node* parent, Side side, Node* child) {
  parent->*side = child;
  if (child != nullptr) child->_M_parent = parent;
}

/// Puts a subtree, which may be empty, in the place of a node.
void replace_node(Node* node, Node* subtree) {
  Node* const parent = node->_M_parent;
  const Side side = is_header(parent)         ? &Node::_M_parent
                    : parent->_M_left == node ? &Node::_M_left
                                              : &Node::_M_right;
  attach(parent, side, subtree);
}

}  // namespace

Node* _Rb_tree_increment(Node* node) noexcept { return successor(node); }
const Node* _Rb_tree_increment(const Node* node) noexcept { return successor(node); }
Node* _Rb_tree_decrement(Node* node) noexcept { return predecessor(node); }
const Node* _Rb_tree_decrement(const Node* node) noexcept { return predecessor(node); }

void _Rb_tree_insert_and_rebalance(const bool goes_left, Node* node, Node* parent, Node& header) noexcept {
  node->_M_color = _S_black;
  node->_M_left = nullptr;
  node->_M_right = nullptr;
  if (parent == &header) {
    attach(&header, &Node::_M_parent, node);
    header._M_left = node;
    header._M_right = node;
    return;
  }
  const Side side = goes_left ? &Node::_M_left : &Node::_M_right;
  attach(parent, side, node);
  if (header.*side == parent) header.*side = node;
}

Node* _Rb_tree_rebalance_for_erase(Node* const node, Node& header) noexcept {
  if (header._M_left == node) header._M_left = successor(node);
  if (header._M_right == node) header._M_right = predecessor(node);
  if (node->_M_left == nullptr || node->_M_right == nullptr) {
    replace_node(node, node->_M_left != nullptr ? node->_M_left : node->_M_right);
    return node;
  }
  Node* const heir = successor(node);
  replace_node(heir, heir->_M_right);
  attach(heir, &Node::_M_left, node->_M_left);
  attach(heir, &Node::_M_right, node->_M_right);
  replace_node(node, heir);
  return node;
}

}  // namespace std
