#include <malloc.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <cstdio>
#include <filesystem>

#include "cli/broker/broker_log.h"
#include "cli/broker/offline_requests.h"
#include "cli/broker/serve.h"
#include "cli/broker_process/card.h"
#include "cli/broker_process/command_line.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"
#include "cluster/config/config_keys.h"
#include "cluster/config/settings.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

constexpr std::string_view help =
    "Runs one broker, configured by a Kafka server.properties, and logs to stdout.\n"
    "On SIGTERM, SIGINT or SIGHUP it hands over its leaderships and stops. Any failure exits 1.";

constexpr std::string_view examples =
    "Examples:\n"
    "  regent-broker /etc/regent/server.properties\n"
    "  regent-broker /dev/null --override log.dirs=./data\n";

void print_broker_help() {
  fmt::print("{}\n\n{}\n\nThe keys that have an effect, with their defaults:\n", broker_usage,
             help);
  for (const ConfigKey& key : config_keys()) {
    if (!key.effective || key.name.empty()) continue;
    fmt::print("  {}={}\n      {}\n", key.name, key.built_in.value_or(""), key.help);
  }
  fmt::print("\n{}", examples);
}

/// By default the buffer of each large batch goes back to the kernel, and faulting the next one in
/// costs more than all the copying.
void reuse_large_buffers() {
  ::mallopt(M_MMAP_THRESHOLD, 8 * mebibyte);
  ::mallopt(M_TRIM_THRESHOLD, 32 * mebibyte);
}

void prepare_process(ConnectionLimits& limits) {
  ::umask(S_IRWXG | S_IRWXO);  // Records are for those who log in, not for every local user.
  // Both become errors of the write that caused them.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  rlimit files{};
  if (::getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
  // For segments, the admin API and other brokers. A log that cannot be opened stops the broker.
  constexpr rlim_t own_files = 512 + ConnectionLimits::spare_connections;
  constexpr rlim_t fewest_clients = 64;
  limits.clients =
      std::min(limits.clients, std::max(files.rlim_max, own_files + fewest_clients) - own_files);
}

BrokerCard card_of(const BrokerConfig& config) {
  ConfigMap file = config.file;
  file.try_emplace("process.roles", "broker");
  return {config.id, file["process.roles"], file["regent.local.dir"], config.log_dirs};
}

/// The file is read once, so that restarting the broker mends the disk.
Status take_failed_disk(BrokerConfig& config) {
  if (!config.file.contains(std::string(rehearsed_kafka_key))) return {};
  const auto path =
      std::filesystem::path(config.log_dirs.front()).parent_path() / FailedDisk::file_name;
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) return {};
  REGENT_ASSIGN(text, read_saved_text(path));
  REGENT_ASSIGN(json, parse_json(text));
  std::filesystem::remove(path, ignored);
  return read_json(json, config.failed_disk);
}

Status run_broker(const std::vector<std::string>& words) {
  REGENT_ASSIGN(properties, read_broker_command_line(words));
  REGENT_ASSIGN(loaded, load_broker_config(properties));
  REGENT_TRY(take_failed_disk(loaded.config));
  reuse_large_buffers();
  prepare_process(loaded.config.limits);
  const BrokerConfig& config = loaded.config;
  const RecentLog recent_log = start_broker_log();
  if (!show_card(card_of(config))) {
    log_warning("regent local and kafka-server-stop.sh will not be able to find this process");
  }

  log_info("Regent {} is starting broker {} with its logs in {}", REGENT_VERSION, config.id,
           join(config.log_dirs, ", "));
  for (const std::string& warning : loaded.warnings) log_warning("{}", warning);
  if (loaded.standalone) {
    log_info(
        "This broker is standalone, with its metadata in {}. To form a cluster, give every broker "
        "the same controller.quorum.voters or zookeeper.connect or, on one machine, the same "
        "regent.metadata.dir",
        config.metadata_dir);
  }
  REGENT_TRY(serve_broker(config, recent_log));
  log_info("Broker {} has shut down", config.id);
  return {};
}

}  // namespace
}  // namespace regent

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const std::string only = words.size() == 1 ? words.front() : "";
  if (only == "--help" || only == "-h") {
    regent::print_broker_help();
  } else if (only == "--version") {
    fmt::print("regent-broker {}\n", REGENT_VERSION);
  } else if (words.size() == 2 && words[0] == regent::offline_store_flag) {
    regent::answer_offline_request(words[1]);
  } else if (const regent::Status status = regent::run_broker(words); !status) {
    std::fputs(fmt::format("Error: {}\n", status.error().message).c_str(), stderr);
    return 1;
  }
  return 0;
}
