#pragma once

// Reading the replies of an admin API.

#include "cluster/base/json.h"

namespace regent {

/// An unreadable reply is a server's fault or a version mismatch, so it must not be invalid_input.
template <class T>
Result<T> understood(Result<T> reply) {
  if (reply) return reply;
  return fail(ErrorCode::failed, "the broker's reply makes no sense to Regent {}: {}",
              REGENT_VERSION, reply.error().message);
}

template <class Reply>
Result<Reply> reply_from(const Result<std::string>& body) {
  REGENT_TRY(body);
  REGENT_ASSIGN(json, understood(parse_json(*body)));
  return understood(json_as<Reply>(json));
}

}  // namespace regent
