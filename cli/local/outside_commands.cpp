#include "cli/local/outside_commands.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <csignal>

#include "cli/local/descriptor_passing.h"
#include "cli/local/process.h"
#include "cluster/wire/packed.h"

namespace regent {
namespace {

constexpr sockaddr_un command_address{AF_UNIX, "\0regent-local-run"};
constexpr int standard_streams = 3;

/// It comes with the standard streams and the working directory.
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
  // A caller that is ended, such as a broker's start script in the foreground, takes it along.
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
