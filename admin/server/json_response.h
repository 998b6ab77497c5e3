#pragma once

#include "admin/http/exchange.h"
#include "cluster/base/json.h"

namespace regent {

template <class Reply>
HttpResponse json_response(const Reply& reply) {
  return {.body = dump_json(as_json(reply)) + '\n'};
}

}  // namespace regent
