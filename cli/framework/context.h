#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>

#include "admin/backend/backend.h"
#include "cli/framework/arguments.h"
#include "cli/framework/command.h"
#include "cli/framework/format.h"
#include "cli/framework/screen.h"

namespace regent {

using Json = nlohmann::ordered_json;
struct ConnectOptions;

/// What a running command has: its arguments, its cluster and its user.
class Context {
 public:
  /// `stand_in` is null under the name regent, and must outlive the context.
  Context(Arguments arguments, const StandIn* stand_in);

  const Arguments& args() const { return arguments_; }
  bool has(const FlagSpec& flag) const { return arguments_.has(flag); }
  bool dry_run() const { return has(flags::dry_run); }
  /// --timeout, if it was given.
  std::optional<Duration> timeout() const { return arguments_[flags::timeout]; }

  // The cluster.

  /// Connects on first use, checking --expect-cluster-id. Never null. With --snapshot it is
  /// invalid_usage: a file cannot be changed.
  Result<Backend*> backend();
  /// How backend() connects, for a command that must connect by itself and then calls adopt().
  Result<ConnectOptions> connection();
  Backend* adopt(std::unique_ptr<Backend> connected);
  /// "prod (ID)" in a context, and otherwise the id.
  std::string cluster_name(std::string_view cluster_id) const;
  /// Says on stderr, once, which cluster is about to be changed. A backend's first change and a
  /// question at the terminal call it, so only a command that acts in another way needs to.
  void announce_cluster(std::string_view cluster_id);
  /// Makes backend() give up sooner when no broker answers, unless --timeout is given.
  void limit_connecting_to(Duration limit) { connect_limit_ = limit; }
  /// Whether --snapshot takes the place of the cluster.
  bool offline() const { return arguments_.has(flags::snapshot); }
  /// From the cluster or from --snapshot, narrowed to request.topic either way. It does not
  /// remark on a stale one: see note_if_stale().
  Result<Snapshot> snapshot(const SnapshotRequest& request = {});
  /// Fails as `unsupported`, in words, unless the cluster or --snapshot has the capability.
  Status require(Capability capability);
  /// The flags that name this cluster in a command to paste: "--context prod" or
  /// "--bootstrap-server h:p", quoted for a shell. With --snapshot they name that cluster's context
  /// or its live brokers; empty if it has neither.
  std::string connection_flags() const;

  // Output. Results go to stdout and all else to stderr. Pass users' text through printable().
  // On a terminal, text is fitted and coloured as screen.h describes; a pipe gets it as it is.

  /// Whether --output json was given. Then stdout is for one print_json() and nothing else.
  bool json() const;
  void print_json(const Json& document);
  /// Ends a command that has succeeded: prints `document` if JSON was asked for.
  ExitCode succeed(const Json& document);
  /// One line on stdout; dropped under --output json.
  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    write(fmt::format(format, std::forward<Args>(args)...) + '\n');
  }
  /// Text on stdout. With `always` it is data, which is printed as it is in any output format.
  void write(std::string_view text, bool always = false);
  /// The terminal on which a person reads stdout, so that a view may take a shorter form. None for
  /// a pipe, for JSON and for a stand-in, all of which keep the forms that scripts read.
  std::optional<Screen> screen() const;
  /// One line on stderr.
  template <class... Args>
  void note(fmt::format_string<Args...> format, Args&&... args) {
    write_note(fmt::format(format, std::forward<Args>(args)...) + '\n');
  }
  /// A note() that only explains. Stand-ins leave it out, as Kafka's scripts print no such thing.
  template <class... Args>
  void explain(fmt::format_string<Args...> format, Args&&... args) {
    if (stand_in_ == nullptr) note(format, std::forward<Args>(args)...);
  }
  /// Text on stderr, after what stdout has so far.
  void write_note(std::string_view text);
  /// "Warning: ..." on stderr, for each.
  void warn(std::string_view message);
  void warn(const std::vector<std::string>& messages);
  template <class... Args>
    requires(sizeof...(Args) > 0)
  void warn(fmt::format_string<Args...> format, Args&&... args) {
    warn(fmt::format(format, std::forward<Args>(args)...));
  }
  void note_if_stale(const Snapshot& snapshot);
  static bool stdout_is_terminal();
  /// Whether a line of stderr can be drawn again, which TERM=dumb does not allow.
  static bool stderr_is_terminal();

  /// Prints a failure as one returned from the command would be, and gives its exit code. Under
  /// --output json, `error` is added to `document`, for a refusal that comes with its evidence.
  ExitCode report(const Error& error, const Json& document);
  ExitCode report(const Error& error);

  /// Says on stderr what an answer lacks. Gives `problem` if it lacks anything.
  ExitCode report_gaps(const std::vector<Error>& gaps);

  // Guards.

  /// Goes on as if --yes had been given, for a command that has another flag for that.
  void assume_yes() { agreed_ = true; }
  /// Whether confirm() needs an answer: not with --yes or --dry-run, and never in a stand-in.
  bool needs_confirmation() const;
  /// Succeeds if no answer is needed, or on a "y" at a terminal; otherwise it fails as
  /// confirmation_required. `action` is a sentence such as "This deletes 3 topics." A stand-in
  /// prints it as a warning.
  Status confirm(std::string_view action);
  /// The same, with the JSON `document` to go with a refusal.
  Status confirm(std::string_view action, const Json& document);
  /// Returns `refusal`. A stand-in prints it as a warning and succeeds, as Kafka's script goes on.
  Status guard(Error refusal);

 private:
  Result<const Snapshot*> saved_snapshot();

  Arguments arguments_;
  const StandIn* stand_in_;
  std::optional<Duration> connect_limit_;
  std::unique_ptr<Backend> backend_;
  std::optional<Snapshot> saved_;
  std::shared_ptr<const Json> refused_;  ///< What was not confirmed, for report().
  bool agreed_ = arguments_.has(flags::yes);
  bool printed_json_ = false;
  bool announced_ = false;
  bool bar_is_open_ = false;  ///< The cursor is at the end of a line that will be redrawn.
};

}  // namespace regent
