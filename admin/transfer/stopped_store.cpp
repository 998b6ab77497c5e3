#include "admin/transfer/stopped_store.h"

#include <poll.h>

#include <algorithm>
#include <filesystem>
#include <random>

#include "cluster/base/text.h"
#include "cluster/controller/stored_keys.h"
#include "cluster/log/disk/posix_disk.h"
#include "cluster/quorum/stopped_quorum.h"
#include "cluster/store/embedded_store.h"
#include "cluster/store/store_rules.h"
#include "cluster/store/zookeeper_store.h"

namespace regent {
namespace {

Instant from_now(Duration span) { return std::chrono::steady_clock::now() + span; }

bool embedded_store_is_missing(const BrokerConfig& config) {
  std::error_code ignored;
  return config.zookeeper_connect.empty() && !std::filesystem::exists(config.metadata_dir, ignored);
}

Result<std::unique_ptr<StoreBackend>> open_backend(const BrokerConfig& config) {
  std::random_device device;
  std::uniform_int_distribution<std::uint64_t> bits;
  const UuidBits random{bits(device) >> 1, bits(device) | 1};
  if (config.zookeeper_connect.empty()) return open_embedded(config.metadata_dir, random);
  REGENT_ASSIGN(
      address, parse_zookeeper_connect(config.zookeeper_connect, config.security.zookeeper_digest));
  return open_zookeeper(address, config.zookeeper_session_timeout, random);
}

Result<std::unique_ptr<StoreBackend>> reach_backend(const BrokerConfig& config, Duration timeout) {
  REGENT_ASSIGN(backend, open_backend(config));
  for (const Instant deadline = from_now(timeout);;) {
    const Status reached = backend->refresh(deadline);
    if (reached) return std::move(backend);
    const bool may_pass =
        reached.error().code == ErrorCode::store_unavailable && from_now(0ms) < deadline;
    if (!may_pass) {
      return fail(reached.error().code, "cannot use {}: {}", describe_store(config),
                  reached.error().message);
    }
    pollfd news{backend->news().number(), POLLIN, 0};
    ::poll(&news, 1, 200);
    backend->news().drain();
  }
}

/// In commits that each fit. Any may be the last, so the marker comes first and goes last.
std::vector<std::vector<StoreWrite>> import_commits(const StoreContents& left_over,
                                                    const StoreContents& contents) {
  const std::string marker(stored::import_marker_key);
  std::vector<std::vector<StoreWrite>> commits{{{marker, R"({"format":1})"}}};
  std::size_t size = max_commit_bytes;
  const auto add = [&](StoreWrite write) {
    const std::size_t more =
        write.key.size() + (write.value ? write.value->size() : 0) + store_write_overhead;
    if (size + more > max_commit_bytes / 4) {
      commits.emplace_back();
      size = 0;
    }
    size += more;
    commits.back().push_back(std::move(write));
  };
  for (const auto& [key, value] : left_over) {
    if (key != marker && !contents.contains(key)) add({key, std::nullopt});
  }
  for (const auto& [key, value] : contents) add({key, value});
  add({marker, std::nullopt});
  return commits;
}

Status fill_shared_store(const BrokerConfig& config, const MetadataExport& exported,
                         Duration timeout, bool dry_run) {
  if (dry_run && embedded_store_is_missing(config)) return {};
  REGENT_ASSIGN(backend, reach_backend(config, timeout));
  const ControllerEpoch seen = backend->seat()->epoch;
  REGENT_ASSIGN(present, backend->load([] {}, from_now(timeout)));
  if (!present.empty() && !present.contains(std::string(stored::import_marker_key))) {
    return fail(ErrorCode::already_exists, "{} holds metadata already", describe_store(config));
  }
  if (dry_run) return {};

  const auto take_seat = [&](const Seat& seat) -> Result<Seat> {
    REGENT_ASSIGN(taken, after_claim(seat, seen, {config.id, config.advertised}));
    taken.epoch = std::max(taken.epoch, next(exported.controller_epoch));
    return taken;
  };
  REGENT_ASSIGN(seat, backend->change_seat(take_seat, from_now(timeout)));
  REGENT_ASSIGN(fenced_in, backend->load([] {}, from_now(timeout)));
  if (fenced_in != present) {
    return fail(ErrorCode::already_exists, "a broker has just begun to use {}",
                describe_store(config));
  }
  for (const std::vector<StoreWrite>& commit : import_commits(present, exported.contents)) {
    if (const Status made = backend->commit(seat.epoch, commit, from_now(timeout)); !made) {
      return fail(made.error().code, "the import stopped partway; run it again: {}",
                  made.error().message);
    }
  }
  // A seat left in a stopped broker's name is taken over like any other.
  (void)backend->change_seat([&](const Seat& now) { return after_resignation(now, seat.epoch); },
                             from_now(timeout));
  return {};
}

}  // namespace

std::string describe_store(const BrokerConfig& config) {
  if (!config.quorum_voters.empty()) return "the quorum's folder " + printable(config.metadata_dir);
  if (!config.zookeeper_connect.empty())
    return "ZooKeeper at " + printable(config.zookeeper_connect);
  return "the embedded store at " + printable(config.metadata_dir);
}

Result<StoreReading> read_shared_store(const BrokerConfig& config, Duration timeout) {
  const Error none =
      fail(ErrorCode::not_found, "there is no metadata in {}", describe_store(config));
  if (embedded_store_is_missing(config)) return none;
  REGENT_ASSIGN(backend, reach_backend(config, timeout));
  REGENT_ASSIGN(contents, backend->load([] {}, from_now(timeout)));
  if (contents.empty()) return none;
  REGENT_TRY(backend->refresh(from_now(timeout)));
  // Only ZooKeeper empties the seat when its holder dies.
  if (const auto holder = backend->seat()->holder; holder && !config.zookeeper_connect.empty()) {
    return fail(ErrorCode::in_use,
                "broker {} is running as the controller, or was killed less than "
                "zookeeper.session.timeout.ms ago",
                holder->broker);
  }
  return StoreReading{backend->seat()->epoch, std::move(contents)};
}

Result<StoreReading> read_quorum_folders(const std::vector<std::string>& folders) {
  REGENT_ASSIGN(reading, read_quorum(*make_posix_disk(), folders));
  return StoreReading{reading.epoch, std::move(reading.contents), reading.voters, reading.read};
}

Status fill_store(const BrokerConfig& config, const MetadataExport& exported, Duration timeout,
                  bool dry_run) {
  if (config.quorum_voters.empty()) return fill_shared_store(config, exported, timeout, dry_run);
  if (std::ranges::count(config.quorum_voters, config.id, &VoterAddress::broker) == 0) {
    return fail(ErrorCode::invalid_config,
                "broker {} is not in its controller.quorum.voters; import with a voter's file",
                config.id);
  }
  return import_into_quorum(*make_posix_disk(), config.metadata_dir, config.id,
                            exported.controller_epoch, exported.contents, dry_run);
}

}  // namespace regent
