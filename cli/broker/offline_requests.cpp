#include "cli/broker/offline_requests.h"

#include <iostream>
#include <sstream>

#include "cluster/base/text.h"

namespace regent {
namespace {

OfflineReply reply_to(ByteView bytes, std::string_view version) {
  if (version != REGENT_VERSION) {
    return fail(ErrorCode::failed,
                "regent is version {} and regent-broker {}; install both from one release",
                printable(version), REGENT_VERSION);
  }
  const std::optional<OfflineRequest> request = wire::unpacked<OfflineRequest>(bytes);
  if (!request) return fail(ErrorCode::invalid_input, "the request is malformed");
  const auto reply = [](const auto& each) -> OfflineReply {
    const auto outcome = carry_out(each);
    if (!outcome) return outcome.error();
    return wire::packed(*outcome);
  };
  return std::visit(reply, *request);
}

}  // namespace

void answer_offline_request(std::string_view version) {
  std::ios::sync_with_stdio(false);
  std::ostringstream request;
  request << std::cin.rdbuf();
  std::cout << wire::packed(reply_to(request.view(), version)) << std::flush;
}

}  // namespace regent
