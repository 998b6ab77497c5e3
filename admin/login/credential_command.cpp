#include "admin/login/credential_command.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <vector>

#include "cluster/base/bytes.h"
#include "cluster/base/readable.h"
#include "cluster/base/time.h"
#include "cluster/sys/descriptor.h"

namespace regent {
namespace {

/// Enough for a person to touch a security key or to confirm in a browser.
constexpr Duration longest_command_time = 60s;
constexpr std::size_t most_command_output = 256 * kibibyte;

/// Gives 0 or an errno. The shell takes the command from its environment, which only this user
/// can read.
int spawn_shell(const std::string& command, int output, pid_t& pid) {
  std::string shell = "/bin/sh";
  std::string flag = "-c";
  std::string script = "eval \"unset REGENT_LOGIN_COMMAND; $REGENT_LOGIN_COMMAND\"";
  const std::array<char*, 4> words{shell.data(), flag.data(), script.data(), nullptr};
  std::string variable = "REGENT_LOGIN_COMMAND=" + command;
  std::vector<char*> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) variables.push_back(*entry);
  variables.insert(variables.end(), {variable.data(), nullptr});

  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  ::posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  ::posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  sigset_t signals;
  ::sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  ::sigaddset(&signals, SIGPIPE);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  const int error =
      ::posix_spawn(&pid, shell.c_str(), &files, &attributes, words.data(), variables.data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&files);
  return error;
}

/// Appends what the pipe holds, after waiting briefly for something.
void read_available(const Descriptor& pipe, std::string& output) {
  constexpr int wait_ms = 10;
  pollfd readable{pipe.number(), POLLIN};
  // A closed pipe is always ready, so the wait is then a plain pause.
  if (::poll(&readable, 1, wait_ms) == 1 && readable.revents == POLLHUP) ::poll(nullptr, 0, 1);
  std::array<char, 4096> block{};
  while (output.size() <= most_command_output) {
    const ssize_t count = ::read(pipe.number(), block.data(), block.size());
    if (count <= 0) return;
    output.append(block.data(), static_cast<std::size_t>(count));
  }
}

}  // namespace

Result<std::string> run_credential_command(const std::string& command, const std::string& name) {
  const auto failure = [&](std::string_view what) {
    return fail(ErrorCode::not_authorized, "{} {}", name, what);
  };
  std::array<int, 2> ends{-1, -1};
  int error = ::pipe2(ends.data(), O_CLOEXEC) == 0 ? 0 : errno;
  const Descriptor pipe(ends[0]);
  pid_t pid = 0;
  if (const Descriptor childs_end(ends[1]); childs_end) {
    ::fcntl(pipe.number(), F_SETFL, O_NONBLOCK);
    error = spawn_shell(command, childs_end.number(), pid);
  }
  if (error != 0) return failure("cannot be run: " + std::generic_category().message(error));

  // The command's end counts, not the pipe's: an agent that it starts may keep the pipe open.
  const Instant deadline = std::chrono::steady_clock::now() + longest_command_time;
  std::string output;
  int status = 0;
  for (bool has_ended = false; !has_ended;) {
    has_ended = ::waitpid(pid, &status, WNOHANG) != 0;
    read_available(pipe, output);
    const bool is_too_long = output.size() > most_command_output;
    if (!is_too_long && (has_ended || std::chrono::steady_clock::now() < deadline)) continue;
    if (!has_ended && ::kill(pid, SIGKILL) == 0) ::waitpid(pid, nullptr, 0);
    return failure(is_too_long ? "printed more than " + format_bytes(most_command_output)
                               : "did not end within " + format_duration(longest_command_time));
  }
  if (WIFSIGNALED(status)) return failure(fmt::format("was ended by signal {}", WTERMSIG(status)));
  if (WEXITSTATUS(status) == 0) return output;
  return failure(fmt::format(
      "exited with status {}. What it printed is not shown, as it may be secret; run it by hand",
      WEXITSTATUS(status)));
}

}  // namespace regent
