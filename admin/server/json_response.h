#pragma once

#include "admin/http/exchange.h"
#include "cluster/base/json_text.h"

namespace regent {

template <class Reply>
HttpResponse json_response(const Reply& reply) {
  return {.body = json_text(reply) + '\n'};
}

}  // namespace regent
