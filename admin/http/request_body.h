#pragma once

#include "cluster/base/json.h"

namespace regent {

/// Refuses unknown keys, and missing ones that are `required` or belong to an element of a list.
/// `understood` is `given` after being read and written again, so it has every known key.
Status check_request_keys(const Json& given, const Json& understood,
                          const std::vector<std::string>& required);

/// Reads the body of a POST as strictly as decode_admin_request() does.
template <class Request>
Result<Request> decode_request(std::string_view body, const std::vector<std::string>& required) {
  REGENT_ASSIGN(given, parse_request_json(body));
  REGENT_ASSIGN(request, json_as<Request>(given));
  REGENT_TRY(check_request_keys(given, as_json(request), required));
  return std::move(request);
}

}  // namespace regent
