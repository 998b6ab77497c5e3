// kafka-server-start.sh and kafka-server-stop.sh.

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "cli/broker_process/command_line.h"
#include "cli/framework/units.h"
#include "cli/kafka_scripts/scripts.h"
#include "cli/local/confinement.h"
#include "cli/local/servers.h"

namespace regent {
namespace {

/// Kafka's scripts return at once. Ours wait, so that the next line of a runbook can rely on them,
/// but give up without failing, so that it still runs.
constexpr Duration script_timeout = 20s;

constexpr std::string_view start_script_usage =
    "USAGE: kafka-server-start.sh [-daemon] server.properties [--override property=value]*";
constexpr std::string_view stop_script_usage =
    "USAGE: kafka-server-stop.sh [--node-id=N] [--process-role=ROLE]";

bool asks_script_for_help(const std::vector<std::string>& words) {
  return words.size() == 1 && (words[0] == "--help" || words[0] == "-h");
}

ExitCode print_script_help(Context& context, std::string_view usage, std::string_view example) {
  context.note("{}", usage);
  context.note("Examples:");
  context.note("  {}", example);
  return ExitCode::usage;
}

std::optional<std::string> script_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

/// `words` are regent-broker's own, the program included.
Result<ExitCode> start_daemon(Context& context, const std::vector<std::string>& words) {
  std::error_code error;
  const std::filesystem::path here = std::filesystem::current_path(error);
  REGENT_ASSIGN(properties, read_broker_command_line({words.begin() + 1, words.end()}));
  REGENT_ASSIGN(loaded, load_broker_config(properties));
  const std::filesystem::path logs = here / script_variable("LOG_DIR").value_or("logs");
  std::filesystem::create_directories(logs, error);

  // If a broker answers there already, ours will fail, and that answer must not count as ready.
  const BrokerConfig& config = loaded.config;
  const bool clash = broker_is_ready(config);
  REGENT_ASSIGN(server, launch_server(fmt::format("broker {}", loaded.config.id), words, here,
                                      logs / "kafkaServer.out",
                                      [&] { return !clash && broker_is_ready(config); }));
  const Status ready = wait_until_ready({server}, script_timeout);
  if (!ready && ready.error().code != ErrorCode::timed_out) return ready.error();
  if (!ready) context.warn(ready.error().message);
  context.note("Broker {} is running as process {}, and logs to {}", loaded.config.id,
               server.process.pid(), printable(server.log.string()));
  return ExitCode::ok;
}

/// Only such a broker may run outside the confinement: another file could name another cluster.
bool starts_a_local_broker(const std::vector<std::string>& words) {
  std::error_code ignored;
  const auto file =
      std::filesystem::weakly_canonical(std::filesystem::absolute(words.front(), ignored), ignored);
  const auto names_store = [](const std::string& word) {
    const auto has = [&](const char* key) { return word.find(key) != std::string::npos; };
    return has("zookeeper.connect=") || has("quorum.voters=") || has("metadata.dir=");
  };
  return file.filename() == "server.properties" &&
         file.parent_path().filename().string().starts_with("broker-") &&
         std::ranges::none_of(words, names_store);
}

struct StopFilter {
  std::optional<BrokerId> id;
  std::optional<std::string> roles;
  bool matches(const BrokerCard& card) const {
    return id ? card.id == *id : !roles || card.roles == *roles;
  }
};

/// Kafka's script passes over a word that it does not know, and so stops every broker.
Result<StopFilter> read_stop_filter(const std::vector<std::string>& words) {
  StopFilter filter;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::string flag = word->substr(0, word->find('='));
    const bool joined = flag != *word;
    if ((flag != "--node-id" && flag != "--process-role") || (!joined && word + 1 == words.end())) {
      return usage_error("cannot use '{}'\n{}", printable(*word), stop_script_usage);
    }
    const std::string value = joined ? word->substr(flag.size() + 1) : *++word;
    if (flag == "--node-id") {
      REGENT_ASSIGN(id, parse_broker_id(value));
      filter.id = id;
    } else {
      filter.roles = lower_case(value);
    }
  }
  return filter;
}

Result<int> stop_signal() {
  const std::string given = script_variable("SIGNAL").value_or("");
  if (given.empty()) return SIGTERM;
  std::string name = lower_case(given);
  if (name.starts_with("sig")) name.erase(0, 3);
  for (int number = 1; number < SIGRTMIN; ++number) {
    const char* known = ::sigabbrev_np(number);
    if (parse_integer(name) == number || (known != nullptr && lower_case(known) == name)) {
      return number;
    }
  }
  return usage_error("$SIGNAL is '{}', which is not a signal", printable(given));
}

Result<std::vector<RunningBroker>> stoppable_brokers() {
  std::vector<RunningBroker> brokers = running_brokers();
  const std::optional<std::string> under = script_variable("REGENT_STOP_UNDER");
  if (!under) return brokers;
  // An empty value is probably a script's mistake, and must not stop every broker.
  if (under->empty()) return usage_error("$REGENT_STOP_UNDER is set but empty");
  const auto inside = [top = resolved_folder(*under)](const std::string& folder) {
    return resolved_folder(folder).starts_with(top);
  };
  std::erase_if(brokers, [&](const RunningBroker& broker) {
    return !std::ranges::all_of(broker.card.log_dirs, inside);
  });
  return brokers;
}

}  // namespace

Result<ExitCode> run_kafka_server_start(Context& context) {
  std::vector<std::string> words = context.args().operands();
  if (asks_script_for_help(words)) {
    return print_script_help(context, start_script_usage,
                             "kafka-server-start.sh -daemon server.properties");
  }
  const bool daemon = !words.empty() && words.front() == "-daemon";
  if (daemon) words.erase(words.begin());
  if (words.empty()) {
    context.print("{}", start_script_usage);
    return ExitCode::usage;
  }
  if (starts_a_local_broker(words)) {
    if (const auto outside = run_outside_if_confined(words.front())) return *outside;
  }
  REGENT_ASSIGN(program, broker_program());
  words.insert(words.begin(), program);
  return daemon ? start_daemon(context, words) : become_program(words);
}

Result<ExitCode> run_kafka_server_stop(Context& context) {
  if (asks_script_for_help(context.args().operands())) {
    return print_script_help(context, stop_script_usage, "kafka-server-stop.sh --node-id=2");
  }
  if (const auto under = script_variable("REGENT_STOP_UNDER"); under && !under->empty()) {
    if (const auto outside = run_outside_if_confined(*under)) return *outside;
  }
  REGENT_ASSIGN(filter, read_stop_filter(context.args().operands()));
  REGENT_ASSIGN(signal, stop_signal());
  REGENT_ASSIGN(brokers, stoppable_brokers());
  if (brokers.empty()) {
    context.print("No kafka server to stop");
    return ExitCode::failed;
  }
  std::vector<LocalProcess> signalled;
  for (const auto& [process, card] : brokers) {
    if (!filter.matches(card)) continue;
    context.note("Sending SIG{} to broker {} (process {}, logs in {})", ::sigabbrev_np(signal),
                 card.id, process.pid(), printable(join(card.log_dirs, ", ")));
    process.signal(signal);
    signalled.push_back(process);
  }
  if (signalled.empty()) context.warn("no broker matches, so none was stopped");
  const bool ends = signal == SIGTERM || signal == SIGINT || signal == SIGKILL;
  if (ends && !wait_until_ended(signalled, script_timeout)) {
    context.warn("not all have ended within {}", format_duration(script_timeout));
  }
  return ExitCode::ok;
}

}  // namespace regent
