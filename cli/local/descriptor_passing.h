#pragma once

// Messages with open files attached, over a Unix socket of the SOCK_SEQPACKET kind.

#include <optional>
#include <string>
#include <vector>

#include "cluster/sys/descriptor.h"

namespace regent {

struct PassedMessage {
  static constexpr std::size_t most_descriptors = 4;
  std::string text;  ///< Never empty.
  std::vector<Descriptor> descriptors;
};

bool pass_message(int socket, std::string text, const std::vector<int>& descriptors = {});
/// None once the other end has closed.
std::optional<PassedMessage> receive_message(int socket);

}  // namespace regent
