#pragma once

#include <memory>
#include <string>

#include "cluster/base/result.h"
#include "cluster/model/metadata.h"
#include "cluster/sys/descriptor.h"

namespace regent {

/// The shell command with {id} and {host} filled in. A command may pass through any number of
/// shells (`ssh`, `sh -c`), and no quoting survives them all, so a host with anything in it that a
/// shell or an option parser could act on is refused as `unsafe`.
Result<std::string> fill_restart_command(std::string_view pattern, const BrokerRecord& broker);

/// Names a process in a way that a reused process id cannot match.
struct ProcessMark {
  std::int32_t pid = 0;
  std::int64_t start_ticks = 0;
  REGENT_FIELDS(pid, start_ticks)
};

bool is_running(const ProcessMark& process);

/// One run of whatever restarts a broker.
class RestartCommand {
 public:
  virtual ~RestartCommand() = default;

  virtual const ProcessMark& mark() const = 0;
  /// Lets the command start. It waits for this call, so that its mark can be saved first.
  virtual void release() = 0;
  /// Passes on the lines printed since the last call, and tells whether the command has ended.
  virtual bool poll(const Callback<std::string_view>& on_line) = 0;
  /// After the command has ended: none on success, or words such as "exited with status 1".
  virtual std::optional<std::string> failure() const = 0;
};

/// One run of a restart command, under /bin/sh with no stdin. The command outlives this object and
/// this process, because a restart that is cut off halfway would leave a broker down.
class RestartProcess final : public RestartCommand {
 public:
  /// Forks the command, which runs only after release(). Its environment has REGENT_BROKER_ID,
  /// REGENT_BROKER_HOST and REGENT_BROKER_RACK.
  static Result<std::unique_ptr<RestartCommand>> prepare(const std::string& command,
                                                         const BrokerRecord& broker);

  const ProcessMark& mark() const override { return mark_; }
  void release() override;
  bool poll(const Callback<std::string_view>& on_line) override;
  std::optional<std::string> failure() const override;

 private:
  ProcessMark mark_;
  Descriptor gate_;
  /// An unnamed file. A pipe would kill the command, or a broker that it left in the background,
  /// with SIGPIPE once nobody reads it.
  Descriptor output_;
  std::int64_t output_read_ = 0;
  std::string partial_line_;
  std::optional<int> wait_status_;
};

}  // namespace regent
