#pragma once

// Processes on this machine.

#include <sys/types.h>

#include <filesystem>

#include "cli/broker_process/card.h"
#include "cluster/base/result.h"
#include "cluster/base/time.h"
#include "cluster/sys/program_path.h"

namespace regent {

/// One process, and never a later one that is given the same pid.
class LocalProcess {
 public:
  static std::optional<LocalProcess> find(pid_t pid);
  /// Starts a program in a session of its own, appending its output to `log`. It inherits no
  /// terminal, pipe or other open file, so nobody ends up waiting for it.
  static Result<LocalProcess> spawn(std::vector<std::string> words,
                                    const std::filesystem::path& working_directory,
                                    const std::filesystem::path& log);

  pid_t pid() const { return pid_; }
  /// False once it has let go of its files and ports.
  bool running() const;
  /// Does nothing if it has ended.
  void signal(int number) const;
  std::vector<std::string> command_line() const;

 private:
  LocalProcess(pid_t pid, std::string started) : pid_(pid), started_(std::move(started)) {}

  pid_t pid_;
  std::string started_;
};

/// This user's processes of a program.
std::vector<LocalProcess> processes_named(std::string_view name);

struct RunningBroker {
  LocalProcess process;
  BrokerCard card;
};
/// This user's brokers, however they were started.
std::vector<RunningBroker> running_brokers();

/// Whether all of them ended in time.
bool wait_until_ended(const std::vector<LocalProcess>& processes, Duration timeout);
/// Sends a signal that should end them, waking those that are frozen, and waits.
bool end_processes(const std::vector<LocalProcess>& processes, int signal, Duration timeout);

/// Replaces this process with a program, looked up on the PATH. Returns only what went wrong.
Error become_program(std::vector<std::string> words);

/// The argv that exec takes. It points into `words`.
std::vector<char*> argument_vector(std::vector<std::string>& words);

}  // namespace regent
