#pragma once

#include <nlohmann/json.hpp>

#include <string>

namespace fenceline::report {

using Json = nlohmann::ordered_json;

/// On one line, unless it is to be indented. Bytes that are not UTF-8 are replaced.
inline std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace fenceline::report
