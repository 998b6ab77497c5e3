#include "cli/local/descriptor_passing.h"

#include <sys/socket.h>

#include <array>
#include <cstring>

namespace regent {
namespace {

struct alignas(cmsghdr) Attachment {
  std::array<char, CMSG_SPACE(PassedMessage::most_descriptors * sizeof(int))> bytes{};
};

}  // namespace

bool pass_message(int socket, std::string text, const std::vector<int>& descriptors) {
  iovec body{text.data(), text.size()};
  msghdr message{.msg_iov = &body, .msg_iovlen = 1};
  Attachment attachment;
  if (const std::size_t bytes = descriptors.size() * sizeof(int); bytes > 0) {
    message.msg_control = attachment.bytes.data();
    message.msg_controllen = CMSG_SPACE(bytes);
    const cmsghdr header{CMSG_LEN(bytes), SOL_SOCKET, SCM_RIGHTS};
    std::memcpy(attachment.bytes.data(), &header, sizeof header);
    std::memcpy(attachment.bytes.data() + CMSG_LEN(0), descriptors.data(), bytes);
  }
  return ::sendmsg(socket, &message, MSG_NOSIGNAL) > 0;
}

std::optional<PassedMessage> receive_message(int socket) {
  const ssize_t size = ::recv(socket, nullptr, 0, MSG_PEEK | MSG_TRUNC);
  if (size <= 0) return std::nullopt;
  PassedMessage received{std::string(size, '\0')};
  iovec body{received.text.data(), received.text.size()};
  Attachment attachment;
  msghdr message{.msg_iov = &body,
                 .msg_iovlen = 1,
                 .msg_control = attachment.bytes.data(),
                 .msg_controllen = attachment.bytes.size()};
  if (::recvmsg(socket, &message, MSG_CMSG_CLOEXEC) != size) return std::nullopt;
  if (const cmsghdr* header = CMSG_FIRSTHDR(&message)) {
    for (std::size_t at = CMSG_LEN(0); at < header->cmsg_len; at += sizeof(int)) {
      int number = -1;
      std::memcpy(&number, attachment.bytes.data() + at, sizeof number);
      received.descriptors.emplace_back(number);
    }
  }
  return received;
}

}  // namespace regent
