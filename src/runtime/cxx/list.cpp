// The links of `std::list`: a ring through a header node.
//
// defines: _ZNSt8__detail15_List_node_base

#include <list>

namespace std::__detail {
namespace {

void link(_List_node_base* first, _List_node_base* second) {
  first->_M_next = second;
  second->_M_prev = first;
}

}  // namespace

void _List_node_base::_M_hook(_List_node_base* const position) noexcept {
  link(position->_M_prev, this);
  link(this, position);
}

void _List_node_base::_M_unhook() noexcept { link(_M_prev, _M_next); }

/// Moves the nodes from `first` up to `last` to before this one.
void _List_node_base::_M_transfer(_List_node_base* const first, _List_node_base* const last) noexcept {
  if (this == last || first == last) return;
  _List_node_base* const last_moved = last->_M_prev;
  link(first->_M_prev, last);
  link(_M_prev, first);
  link(last_moved, this);
}

void _List_node_base::_M_reverse() noexcept {
  _List_node_base* node = this;
  do {
    std::swap(node->_M_next, node->_M_prev);
    node = node->_M_prev;
  } while (node != this);
}

void _List_node_base::swap(_List_node_base& first, _List_node_base& second) noexcept {
  _List_node_base spare;
  link(&spare, &spare);
  spare._M_transfer(first._M_next, &first);
  first._M_transfer(second._M_next, &second);
  second._M_transfer(spare._M_next, &spare);
}

}  // namespace std::__detail
