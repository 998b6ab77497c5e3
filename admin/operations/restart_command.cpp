#include "admin/operations/restart_command.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <system_error>
#include <utility>

#include "cluster/base/text.h"

namespace regent {
namespace {

bool is_plain_host(std::string_view host) {
  constexpr std::string_view allowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-:";
  return !host.empty() && !host.starts_with('-') &&
         host.find_first_not_of(allowed) == std::string_view::npos;
}

/// None for a process that has ended, even if nobody has reaped it.
std::optional<std::int64_t> process_start_ticks(std::int32_t pid) {
  std::ifstream file(fmt::format("/proc/{}/stat", pid));
  std::string line;
  std::getline(file, line);
  const std::size_t name_end = line.rfind(") ");
  if (name_end == std::string::npos) return std::nullopt;
  constexpr std::size_t start_time_field = 19;  // proc(5), counting from the state.
  const auto fields = split(std::string_view(line).substr(name_end + 2), ' ');
  if (fields.size() <= start_time_field || fields[0] == "Z") return std::nullopt;
  return parse_integer(fields[start_time_field]);
}

std::vector<std::string> restart_environment(const BrokerRecord& broker) {
  std::vector<std::string> variables = {fmt::format("REGENT_BROKER_ID={}", broker.id),
                                        "REGENT_BROKER_HOST=" + broker.endpoint.host,
                                        "REGENT_BROKER_RACK=" + broker.rack.value_or("")};
  const auto ours = std::ssize(variables);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const std::string_view name = variable.substr(0, variable.find('=') + 1);
    const auto sets_it = [&](const std::string& set) { return set.starts_with(name); };
    if (std::none_of(variables.begin(), variables.begin() + ours, sets_it)) {
      variables.emplace_back(variable);
    }
  }
  return variables;
}

std::vector<char*> exec_pointers(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// Runs in the child of a fork, so it makes system calls and nothing else.
[[noreturn]] void exec_when_released(int gate, int output, char** words, char** variables) {
  ::dup2(gate, STDIN_FILENO);
  ::dup2(output, STDOUT_FILENO);
  ::dup2(output, STDERR_FILENO);
  ::closefrom(STDERR_FILENO + 1);
  char released = 0;
  if (::read(STDIN_FILENO, &released, 1) == 1) {
    ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    ::signal(SIGPIPE, SIG_DFL);
    ::execve(words[0], words, variables);
  }
  ::_exit(127);
}

Error cannot_run_restart() {
  return fail(ErrorCode::failed, "cannot run the restart command: {}",
              std::generic_category().message(errno));
}

}  // namespace

Result<std::string> fill_restart_command(std::string_view pattern, const BrokerRecord& broker) {
  constexpr std::string_view id_slot = "{id}";
  constexpr std::string_view host_slot = "{host}";
  std::string command;
  while (!pattern.empty()) {
    const bool shell_variable = command.ends_with('$');
    if (!shell_variable && pattern.starts_with(id_slot)) {
      command += std::to_string(raw(broker.id));
      pattern.remove_prefix(id_slot.size());
    } else if (!shell_variable && pattern.starts_with(host_slot)) {
      if (!is_plain_host(broker.endpoint.host)) {
        return fail(ErrorCode::unsafe,
                    "broker {} advertises \"{}\", which is not a plain host name and could act as "
                    "shell syntax in place of {{host}}. Correct its advertised.listeners, or use "
                    "\"$REGENT_BROKER_HOST\" in the command",
                    broker.id, printable(broker.endpoint.host));
      }
      command += broker.endpoint.host;
      pattern.remove_prefix(host_slot.size());
    } else {
      command += pattern.front();
      pattern.remove_prefix(1);
    }
  }
  return command;
}

bool is_running(const ProcessMark& process) {
  return process_start_ticks(process.pid) == process.start_ticks;
}

Result<std::unique_ptr<RestartCommand>> RestartProcess::prepare(const std::string& command,
                                                                const BrokerRecord& broker) {
  std::vector<std::string> words = {"/bin/sh", "-c", command};
  std::vector<std::string> variables = restart_environment(broker);
  std::vector<char*> word_pointers = exec_pointers(words);
  std::vector<char*> variable_pointers = exec_pointers(variables);

  auto process = std::make_unique<RestartProcess>();
  process->output_ = Descriptor(::memfd_create("restart-output", MFD_CLOEXEC));
  const int output = process->output_.number();
  std::array<int, 2> gate{};
  if (output < 0 || ::fcntl(output, F_SETFL, O_APPEND) != 0 ||
      ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate.data()) != 0) {
    return cannot_run_restart();
  }
  const Descriptor childs_end(gate[0]);
  process->gate_ = Descriptor(gate[1]);
  const pid_t pid = ::fork();
  if (pid < 0) return cannot_run_restart();
  if (pid == 0) {
    exec_when_released(childs_end.number(), output, word_pointers.data(), variable_pointers.data());
  }
  process->mark_ = {pid, process_start_ticks(pid).value_or(0)};
  return std::unique_ptr<RestartCommand>(std::move(process));
}

void RestartProcess::release() { ::send(gate_.number(), "g", 1, MSG_NOSIGNAL); }

bool RestartProcess::poll(const Callback<std::string_view>& on_line) {
  int status = 0;
  if (!wait_status_) {
    // If our parent ignored SIGCHLD, the exit status is lost and only the cluster shows the result.
    const pid_t ended = ::waitpid(mark_.pid, &status, WNOHANG);
    if (ended > 0 || (ended < 0 && errno == ECHILD)) wait_status_ = status;
  }
  // Read one block per call, so that endless output cannot make the caller miss its deadline.
  std::array<char, 64 * 1024> block;
  const ssize_t count = ::pread(output_.number(), block.data(), block.size(), output_read_);
  for (ssize_t index = 0; index < count; ++index) {
    const bool line_end = block[index] == '\n' || block[index] == '\r';
    if (!line_end) partial_line_ += block[index];
    if (line_end && !partial_line_.empty()) on_line(std::exchange(partial_line_, {}));
  }
  output_read_ += std::max<ssize_t>(count, 0);
  const bool ended = wait_status_ && count < std::ssize(block);
  if (ended && !partial_line_.empty()) on_line(std::exchange(partial_line_, {}));
  return ended;
}

std::optional<std::string> RestartProcess::failure() const {
  const int status = wait_status_.value_or(0);
  if (WIFSIGNALED(status)) return fmt::format("was ended by signal {}", WTERMSIG(status));
  if (WEXITSTATUS(status) != 0) return fmt::format("exited with status {}", WEXITSTATUS(status));
  return std::nullopt;
}

}  // namespace regent
