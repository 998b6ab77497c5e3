#include "cli/local/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>
#include <sstream>

#include "admin/backend/polling.h"
#include "cluster/base/text.h"
#include "cluster/sys/descriptor.h"

namespace regent {
namespace {

std::string read_proc_file(pid_t pid, std::string_view name) {
  std::ostringstream text;
  text << std::ifstream(fmt::format("/proc/{}/{}", pid, name)).rdbuf();
  return text.str();
}

/// When the process began, in the kernel's ticks; none if it has ended.
std::optional<std::string> start_time_of(pid_t pid) {
  // Counted from the field after the name, which may itself hold blanks and brackets. See proc(5).
  constexpr std::size_t state = 0;
  constexpr std::size_t threads = 17;
  constexpr std::size_t started = 19;
  const std::string stat = read_proc_file(pid, "stat");
  const auto fields = split(trim(std::string_view(stat).substr(stat.rfind(')') + 1)), ' ');
  if (fields.size() <= started) return std::nullopt;
  // The first thread can be a zombie while the others still hold the files.
  const bool ended = (fields[state] == "Z" || fields[state] == "X") &&
                     parse_integer(fields[threads]).value_or(0) <= 1;
  return ended ? std::nullopt : std::optional(std::string(fields[started]));
}

Error cannot_run(const std::string& program, int error) {
  return fail(ErrorCode::failed, "cannot run {}: {}", printable(program), std::strerror(error));
}

}  // namespace

std::optional<LocalProcess> LocalProcess::find(pid_t pid) {
  std::optional<std::string> started = start_time_of(pid);
  return started ? std::optional(LocalProcess(pid, std::move(*started))) : std::nullopt;
}

Result<LocalProcess> LocalProcess::spawn(std::vector<std::string> words,
                                         const std::filesystem::path& working_directory,
                                         const std::filesystem::path& log) {
  if (!std::ofstream(log, std::ios::app)) {
    return fail(ErrorCode::io_error, "cannot write {}: {}", printable(log.string()),
                std::strerror(errno));
  }
  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_APPEND, 0);
  ::posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  ::posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  ::posix_spawn_file_actions_addchdir_np(&files, working_directory.c_str());

  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  sigset_t signals;
  ::sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  ::sigfillset(&signals);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);

  const std::vector<char*> arguments = argument_vector(words);
  pid_t pid = 0;
  const int error =
      ::posix_spawnp(&pid, arguments.front(), &files, &attributes, arguments.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&files);
  if (error != 0) return cannot_run(words.front(), error);
  return LocalProcess(pid, start_time_of(pid).value_or("already ended"));
}

bool LocalProcess::running() const { return start_time_of(pid_) == started_; }

void LocalProcess::signal(int number) const {
  // The descriptor pins the process, so the pid cannot be reused between the check and the signal.
  const Descriptor pinned(static_cast<int>(::syscall(SYS_pidfd_open, pid_, 0)));
  if (!running()) return;
  const bool sent = pinned && ::syscall(SYS_pidfd_send_signal, pinned.number(), number, 0, 0) == 0;
  if (!sent && errno != ESRCH) ::kill(pid_, number);  // Before Linux 5.3.
}

std::vector<std::string> LocalProcess::command_line() const {
  std::string text = read_proc_file(pid_, "cmdline");
  if (text.ends_with('\0')) text.pop_back();
  const std::vector<std::string_view> words = split(text, '\0');
  return {words.begin(), words.end()};
}

std::vector<LocalProcess> processes_named(std::string_view name) {
  std::vector<LocalProcess> found;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; entry != end;
       entry.increment(error)) {
    const auto pid =
        static_cast<pid_t>(parse_integer(entry->path().filename().string()).value_or(0));
    struct stat owner{};
    if (pid == 0 || ::stat(entry->path().c_str(), &owner) != 0) continue;
    if (owner.st_uid != ::geteuid() || trim(read_proc_file(pid, "comm")) != name) continue;
    if (const auto process = LocalProcess::find(pid)) found.push_back(*process);
  }
  return found;
}

std::vector<RunningBroker> running_brokers() {
  std::vector<RunningBroker> brokers;
  for (const LocalProcess& process : processes_named("regent-broker")) {
    if (auto card = read_card(process.pid())) brokers.push_back({process, std::move(*card)});
  }
  std::ranges::sort(brokers, {}, [](const RunningBroker& each) { return each.card.id; });
  return brokers;
}

bool wait_until_ended(const std::vector<LocalProcess>& processes, Duration timeout) {
  const auto ended = [&]() -> Result<bool> {
    return std::ranges::none_of(processes, &LocalProcess::running);
  };
  return poll_until(real_clock(), {.timeout = timeout, .interval = 20ms}, ended).ok();
}

bool end_processes(const std::vector<LocalProcess>& processes, int signal, Duration timeout) {
  for (const LocalProcess& process : processes) {
    process.signal(signal);
    process.signal(SIGCONT);
  }
  return wait_until_ended(processes, timeout);
}

std::vector<char*> argument_vector(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1, nullptr);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

Error become_program(std::vector<std::string> words) {
  const std::vector<char*> arguments = argument_vector(words);
  std::fflush(nullptr);
  // Ignoring it is inherited, and would break the program's pipelines.
  std::signal(SIGPIPE, SIG_DFL);
  ::execvp(arguments.front(), arguments.data());
  return cannot_run(words.front(), errno);
}

}  // namespace regent
