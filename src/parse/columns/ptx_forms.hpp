#pragma once

// The modifiers of PTX's memory instructions, for columns and for inline assembly. Each function reads them
// to the end of the mnemonic, and refuses the combinations that have no meaning.

#include "parse/columns/instructions.hpp"

namespace fenceline::parse {

inline constexpr int last_ptx_barrier = 15;

AccessForm read_ptx_load_form(Mnemonic& mnemonic, Proxy proxy);
AccessForm read_ptx_store_form(Mnemonic& mnemonic, Proxy proxy);
std::pair<AccessForm, Function> read_ptx_update_form(Mnemonic& mnemonic, Proxy proxy, bool is_reduction);
/// Reads the modifiers of `fence` or `membar`.
Mode read_ptx_fence_mode(Mnemonic& mnemonic);

}  // namespace fenceline::parse
