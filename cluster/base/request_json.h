#pragma once

#include "cluster/base/json.h"

namespace regent {

/// parse_json() for what a client sent. It also refuses an object of more than 1,000 keys, since
/// the time to read one grows with the square of their number.
Result<Json> parse_request_json(std::string_view text);

}  // namespace regent
