#include "cli/serve/serve.h"

#include <malloc.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <cstdio>

#include "admin/records/leader_queries.h"
#include "admin/serve/serve.h"
#include "cli/framework/connection.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

namespace serve_flags {
constexpr TextFlag listen{"--listen", "HOST:PORT", "Where to serve (default 127.0.0.1:8080)"};
constexpr TextFlag state_dir{
    "--state-dir", "DIR",
    "Where history and jobs are kept (default ~/.local/state/regent/serve-CLUSTER)"};
constexpr Toggle allow_changes{"--allow-changes", "Take changes and run jobs; otherwise only read"};
constexpr TextFlag config{"--config", "FILE",
                          "A .properties file with the server's own certificate and users"};
}  // namespace serve_flags

const Interrupt& stop_signalled() {
  static const Interrupt signalled;
  return signalled;
}

/// The first signal stops the server in good order, and a second one ends it at once.
void catch_stop_signals() {
  (void)stop_signalled();  // A handler must not be the one to make it.
  struct sigaction action{};
  action.sa_handler = [](int) { stop_signalled().raise(); };
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  struct sigaction hangup{};
  ::sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) ::sigaction(SIGHUP, &action, nullptr);  // Ignored under nohup.
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
}

void prepare_serving_process() {
  ::umask(S_IRWXG | S_IRWXO);  // The history names topics, configs and users.
  // Both become errors of the write that caused them.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // By default each thread may get an arena, which keeps the memory of its largest snapshot.
  ::mallopt(M_ARENA_MAX, 2);
  // Each pooled connection to the cluster has a socket for every broker.
  if (rlimit files{}; ::getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &files);
  }
  set_log_sink([](LogLevel level, std::string_view message) {
    const char* label = level == LogLevel::info      ? "INFO"
                        : level == LogLevel::warning ? "WARN"
                                                     : "ERROR";
    const std::string line =
        fmt::format("[{}] {} {}\n", to_string(wall_time_now()), label, message);
    std::fwrite(line.data(), 1, line.size(), stderr);
  });
  catch_stop_signals();
}

Result<Endpoint> listener_from(const Arguments& args) {
  const std::string text = args[serve_flags::listen].value_or("127.0.0.1:8080");
  std::optional<Endpoint> listener = parse_listen_address(text);
  if (!listener) {
    return usage_error("--listen takes HOST:PORT, such as 127.0.0.1:8080, not '{}'",
                       printable(text));
  }
  if (listener->host.empty()) listener->host = "127.0.0.1";
  return *listener;
}

Result<ExitCode> run_serve(Context& context) {
  const Arguments& args = context.args();
  REGENT_ASSIGN(listener, listener_from(args));
  REGENT_ASSIGN(connection, context.connection());
  const auto check_cluster = [&args, given = connection](const std::string& cluster_id) {
    return check_sources_agree(args, given, cluster_id);
  };
  prepare_serving_process();
  REGENT_TRY(run_server({listener, args[serve_flags::config], args[serve_flags::state_dir],
                         args.has(serve_flags::allow_changes), connection, check_cluster},
                        stop_signalled()));
  log_info("Stopped");
  return ExitCode::ok;
}

}  // namespace

Command serve_command() {
  return {
      .name = "serve",
      .summary = "Keep a cluster's history, and serve its API, status page and metrics",
      .description =
          "Runs until it is stopped, and logs to stderr. Other commands reach it with "
          "--admin-url.\n"
          "Whoever can connect acts with this server's login to the cluster, so beyond loopback "
          "it\n"
          "needs TLS and users in --config.",
      .common = {.cluster = true, .output = false},
      .flags = {serve_flags::listen, serve_flags::state_dir, serve_flags::allow_changes,
                serve_flags::config},
      .examples = {"regent serve --bootstrap-server kafka1:9092",
                   "regent serve --context prod --state-dir /var/lib/regent-serve --allow-changes",
                   "regent history --admin-url http://127.0.0.1:8080 --since 1h"},
      .run = run_serve};
}

}  // namespace regent
