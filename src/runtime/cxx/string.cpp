// Before C++20 the headers leave the members of `std::string` to the library.
//
// defines: _ZNSt7__cxx1112basic_stringIc _ZNKSt7__cxx1112basic_stringIc _ZStplIcSt11char_traitsIcE _ZNSaIcE

#include <string>

namespace std {

template class allocator<char>;
template class basic_string<char>;
template string operator+(const char*, const string&);
template string operator+(char, const string&);
template string operator+(const string&, const string&);

}  // namespace std
