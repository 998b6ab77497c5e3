#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>

#include "cli/local/confinement.h"
#include "cli/local/process.h"
#include "cluster/wire/packed.h"

namespace regent {
namespace {

struct alignas(cmsghdr) Attachment {
  std::array<char, CMSG_SPACE(PassedMessage::most_descriptors * sizeof(int))> bytes{};
};

constexpr sockaddr_un command_address{AF_UNIX, "\0regent-local-run"};
constexpr int standard_streams = 3;

/// The message also carries the caller's standard streams and working directory.
struct OutsideCommand {
  std::vector<std::string> words;
  std::vector<std::string> environment;
  REGENT_FIELDS(words, environment)
};

Descriptor command_socket() {
  return Descriptor(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
}

const sockaddr* command_sockaddr() { return reinterpret_cast<const sockaddr*>(&command_address); }

std::optional<pid_t> spawn_self(OutsideCommand command, const std::vector<Descriptor>& passed) {
  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  for (int stream = 0; stream < standard_streams; ++stream) {
    ::posix_spawn_file_actions_adddup2(&files, passed[stream].number(), stream);
  }
  ::posix_spawn_file_actions_addfchdir_np(&files, passed.back().number());
  pid_t pid = 0;
  const std::string program = program_folder() / "regent";
  const int error =
      ::posix_spawn(&pid, program.c_str(), &files, nullptr, argument_vector(command.words).data(),
                    argument_vector(command.environment).data());
  ::posix_spawn_file_actions_destroy(&files);
  return error == 0 ? std::optional(pid) : std::nullopt;
}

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

std::string resolved_folder(const std::string& folder) {
  std::error_code error;
  const auto absolute = std::filesystem::absolute(folder, error);
  const auto resolved = std::filesystem::weakly_canonical(absolute, error);
  return (error ? absolute : resolved) / "";
}

Descriptor listen_for_commands() {
  Descriptor socket = command_socket();
  const bool listens = ::bind(socket.number(), command_sockaddr(), sizeof command_address) == 0 &&
                       ::listen(socket.number(), SOMAXCONN) == 0;
  return listens ? std::move(socket) : Descriptor();
}

void serve_command(const Descriptor& connection, const std::function<void()>& before_answer) {
  // A script run by root may start programs as other users, who must not get root's rights back.
  ucred caller{};
  socklen_t size = sizeof caller;
  ::getsockopt(connection.number(), SOL_SOCKET, SO_PEERCRED, &caller, &size);
  auto message = receive_message(connection.number());
  if (caller.pid == 0 || caller.uid != ::geteuid() || !message ||
      message->descriptors.size() != standard_streams + 1) {
    return;
  }
  const auto command = wire::unpacked<OutsideCommand>(message->text);
  const std::optional<pid_t> pid =
      command ? spawn_self(*command, message->descriptors) : std::nullopt;
  message.reset();
  if (!pid) return;
  // If the caller is killed, as a start script in the foreground may be, the command ends too.
  pollfd hangup{connection.number(), POLLIN, 0};
  int status = 0;
  while (::waitpid(*pid, &status, WNOHANG) == 0) {
    if (::poll(&hangup, 1, 10) <= 0) continue;
    ::kill(*pid, SIGTERM);
    hangup.fd = -1;
  }
  before_answer();
  const int code = WIFEXITED(status) ? WEXITSTATUS(status) : static_cast<int>(ExitCode::failed);
  pass_message(connection.number(), std::string(1, static_cast<char>(code)));
}

std::optional<ExitCode> run_outside_if_confined(const std::string& path) {
  const char* folder = std::getenv("REGENT_LOCAL_DIR");
  if (folder == nullptr || !resolved_folder(path).starts_with(resolved_folder(folder))) {
    return std::nullopt;
  }
  const Descriptor socket = command_socket();
  if (::connect(socket.number(), command_sockaddr(), sizeof command_address) != 0) {
    return std::nullopt;
  }
  OutsideCommand command{LocalProcess::find(::getpid())->command_line()};
  for (char** entry = environ; *entry != nullptr; ++entry) command.environment.emplace_back(*entry);
  const Descriptor here(::open(".", O_PATH | O_CLOEXEC));
  const bool sent = pass_message(socket.number(), wire::packed(command),
                                 {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, here.number()});
  const auto answer = sent ? receive_message(socket.number()) : std::nullopt;
  if (answer) return static_cast<ExitCode>(answer->text.front());
  std::fputs("Error: the `regent local run` that confines this command did not carry it out\n",
             stderr);
  return ExitCode::failed;
}

}  // namespace regent
