#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>

#include "admin/backend/backend.h"
#include "cli/framework/arguments.h"
#include "cli/framework/command.h"

namespace regent {

using Json = nlohmann::ordered_json;

/// What a running command has: its arguments, its cluster and its user.
class Context {
 public:
  /// `twin` is null under the name regent, and must outlive the context.
  Context(Arguments arguments, const Twin* twin);

  const Arguments& args() const { return arguments_; }
  bool dry_run() const { return arguments_.has("--dry-run"); }
  /// --timeout, if it was given.
  std::optional<Duration> timeout() const { return arguments_.duration("--timeout"); }
  /// Whether it was called by a kafka-*.sh name, and by which (or "").
  bool is_twin() const { return twin_ != nullptr; }
  std::string_view twin_name() const { return is_twin() ? twin_->name : std::string_view(); }

  // The cluster.

  /// Connects on first use, checking --expect-cluster-id. Never null. With --snapshot it is
  /// invalid_usage: a file cannot be changed.
  Result<Backend*> backend();
  /// Before connecting: give up sooner than usual when no broker answers, unless --timeout is
  /// given.
  void limit_connecting_to(Duration limit) { connect_limit_ = limit; }
  /// Whether --snapshot stands in for the cluster.
  bool offline() const { return arguments_.has("--snapshot"); }
  /// From the cluster or from --snapshot, narrowed to request.topic either way. It does not
  /// remark on a stale one: see note_if_stale().
  Result<Snapshot> snapshot(const SnapshotRequest& request = {});
  /// Fails as `unsupported`, in words, unless the cluster or --snapshot has the capability.
  Status require(Capability capability);
  /// The words that name this cluster in a command to paste: "--bootstrap-server h:p", quoted for
  /// a shell. With --snapshot they hold the addresses of its live brokers; empty if it has none.
  std::string cluster_words() const;

  // Output. Results go to stdout and all else to stderr. Pass users' text through printable().

  /// Whether --output json was given. Then stdout is for one print_json() and nothing else.
  bool json() const;
  void print_json(const Json& document);
  /// One line on stdout; dropped under --output json.
  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    write(fmt::format(format, std::forward<Args>(args)...) + '\n');
  }
  /// Text on stdout as it is, whatever the output format if `always`.
  void write(std::string_view text, bool always = false);
  /// One line on stderr.
  template <class... Args>
  void note(fmt::format_string<Args...> format, Args&&... args) {
    write_note(fmt::format(format, std::forward<Args>(args)...) + '\n');
  }
  /// Text on stderr as it is, after what stdout has so far.
  void write_note(std::string_view text);
  /// "Warning: ..." on stderr, for each.
  void warn(std::string_view message);
  void warn(const std::vector<std::string>& messages);
  void note_if_stale(const Snapshot& snapshot);
  static bool stdout_is_terminal();
  static bool stderr_is_terminal();

  /// Prints a failure as one returned from the command would be, and gives its exit code. Under
  /// --output json, `error` is added to `document`, for a refusal that comes with its evidence.
  ExitCode report(const Error& error, const Json& document);
  ExitCode report(const Error& error);

  // Guards.

  /// Succeeds with --yes, with --dry-run, or on a "y" at a terminal; otherwise it is
  /// confirmation_required. `action` is a sentence such as "This deletes 3 topics." Under a twin's
  /// name it is printed as a warning, and succeeds.
  Status confirm(std::string_view action);
  /// Returns `refusal`; under a twin's name, prints it as a warning and succeeds.
  Status guard(Error refusal);

 private:
  Result<const Snapshot*> saved_snapshot();

  Arguments arguments_;
  const Twin* twin_;
  std::optional<Duration> connect_limit_;
  std::unique_ptr<Backend> backend_;
  std::optional<Snapshot> saved_;
  bool printed_json_ = false;
};

}  // namespace regent
