// When the unordered containers grow, and to what size.
//
// defines: _ZNKSt8__detail20_Prime_rehash_policy

#include <unordered_set>

namespace std::__detail {
namespace {

bool is_prime(size_t number) {
  for (size_t divisor = 2; divisor * divisor <= number; divisor++) {
    if (number % divisor == 0) return false;
  }
  return true;
}

}  // namespace

size_t _Prime_rehash_policy::_M_next_bkt(size_t least) const {
  size_t buckets = least == 0 ? 1 : least;
  while (!is_prime(buckets)) buckets++;
  return buckets;
}

/// [unord.req.general]: there is no rehash while the load stays within its maximum.
pair<bool, size_t> _Prime_rehash_policy::_M_need_rehash(size_t buckets, size_t elements, size_t added) const {
  const size_t needed = _M_bkt_for_elements(elements + added);
  if (needed <= buckets) return {false, 0};
  return {true, _M_next_bkt(max(needed, buckets * _S_growth_factor))};
}

}  // namespace std::__detail
