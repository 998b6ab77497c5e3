#pragma once

#include "admin/operations/polling.h"

namespace regent {

/// Backend::ask(), repeated through a controller change. Only for a request that does no harm if
/// it is carried out twice.
template <class Request>
Result<typename Request::Reply> ask_patiently(Backend& backend, const Request& request) {
  typename Request::Reply reply;
  REGENT_TRY(poll_until({.waiting_for = "the controller's answer"}, [&]() -> Result<bool> {
    REGENT_ASSIGN(answer, backend.ask(request));
    reply = std::move(answer);
    return true;
  }));
  return reply;
}

}  // namespace regent
