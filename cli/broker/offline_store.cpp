#include <poll.h>

#include <algorithm>
#include <filesystem>
#include <random>

#include "admin/backend/polling.h"
#include "admin/snapshot_json/snapshot_json.h"
#include "admin/transfer/rehearsed_metadata.h"
#include "cli/broker/offline_requests.h"
#include "cluster/controller/stored_keys.h"
#include "cluster/controller/stored_metadata.h"
#include "cluster/log/disk/posix_disk.h"
#include "cluster/quorum/stopped_quorum.h"
#include "cluster/store/open_store.h"
#include "cluster/store/store_rules.h"

namespace regent {
namespace {

Instant from_now(Duration span) { return std::chrono::steady_clock::now() + span; }

bool embedded_store_is_missing(const StoreLocation& store) {
  std::error_code ignored;
  return store.zookeeper_connect.empty() && !std::filesystem::exists(store.metadata_dir, ignored);
}

Result<std::unique_ptr<StoreBackend>> open_backend(const StoreLocation& store) {
  std::random_device device;
  std::uniform_int_distribution<std::uint64_t> bits;
  const UuidBits random{bits(device) >> 1, bits(device) | 1};
  if (store.zookeeper_connect.empty()) return open_embedded(store.metadata_dir, random);
  REGENT_ASSIGN(address, parse_zookeeper_connect(store.zookeeper_connect, store.zookeeper_digest));
  return open_zookeeper(address, store.zookeeper_session_timeout, random);
}

Result<std::unique_ptr<StoreBackend>> reach_backend(const StoreLocation& store, Duration timeout) {
  REGENT_ASSIGN(backend, open_backend(store));
  for (const Instant deadline = from_now(timeout);;) {
    const Status reached = backend->refresh(deadline);
    if (reached) return std::move(backend);
    const bool may_pass =
        reached.error().code == ErrorCode::store_unavailable && from_now(0ms) < deadline;
    if (!may_pass) {
      return fail(reached.error().code, "cannot use {}: {}", store.describe(),
                  reached.error().message);
    }
    pollfd news{backend->change_event().number(), POLLIN, 0};
    ::poll(&news, 1, 200);
    backend->change_event().drain();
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

Status fill_shared_store(const FillStore& request) {
  const StoreLocation& store = request.store;
  const Duration timeout = request.timeout;
  if (request.dry_run && embedded_store_is_missing(store)) return {};
  REGENT_ASSIGN(backend, reach_backend(store, timeout));
  const ControllerEpoch seen = backend->seat()->epoch;
  REGENT_ASSIGN(present, backend->load([] {}, from_now(timeout)));
  if (!present.empty() && !present.contains(std::string(stored::import_marker_key))) {
    return fail(ErrorCode::already_exists, "{} holds metadata already", store.describe());
  }
  if (request.dry_run) return {};

  const auto take_seat = [&](const Seat& seat) -> Result<Seat> {
    REGENT_ASSIGN(taken, after_claim(seat, seen, {store.broker, store.advertised}));
    taken.epoch = std::max(taken.epoch, next(request.epoch));
    return taken;
  };
  REGENT_ASSIGN(seat, backend->change_seat(take_seat, from_now(timeout)));
  REGENT_ASSIGN(fenced_in, backend->load([] {}, from_now(timeout)));
  if (fenced_in != present) {
    return fail(ErrorCode::already_exists, "a broker has just begun to use {}", store.describe());
  }
  for (const std::vector<StoreWrite>& commit : import_commits(present, request.contents)) {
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

Status fill_quorum_folder(const FillStore& request) {
  const StoreLocation& store = request.store;
  if (std::ranges::count(store.quorum_voters, store.broker, &VoterAddress::broker) == 0) {
    return fail(ErrorCode::invalid_config,
                "broker {} is not in its controller.quorum.voters; import with a voter's file",
                store.broker);
  }
  return import_into_quorum(*make_posix_disk(), store.metadata_dir, store.broker, request.epoch,
                            request.contents, request.dry_run);
}

Result<std::string> stage_once(const StageRehearsal& request, const Snapshot& snapshot) {
  const auto deadline = [&] { return from_now(request.timeout); };
  REGENT_ASSIGN(backend, reach_backend(request.store, request.timeout));
  const auto claim = [&](const Seat& seat) {
    return after_claim(seat, seat.epoch, {request.store.broker, request.store.advertised});
  };
  REGENT_ASSIGN(seat, backend->change_seat(claim, deadline()));
  REGENT_ASSIGN(contents, backend->load([] {}, deadline()));
  REGENT_ASSIGN(stored, decode_metadata(contents));
  const WallTime now = std::chrono::floor<Duration>(std::chrono::system_clock::now());
  std::vector<Step> steps;
  for (Change& change : as_changes(rehearsed_metadata(snapshot, stored.metadata, now))) {
    steps.push_back({std::move(change)});
  }
  for (const Commit& commit : CommitWriter(stored, max_commit_bytes).write(steps)) {
    REGENT_TRY(check_writes(commit));
    REGENT_TRY(backend->commit(seat.epoch, commit, deadline()));
  }
  const auto resign = [&](const Seat& held) { return after_resignation(held, seat.epoch); };
  REGENT_TRY(backend->change_seat(resign, deadline()));
  return stored.metadata.cluster.id;
}

}  // namespace

Result<StoreReading> carry_out(const ReadSharedStore& request) {
  const auto& [store, timeout] = request;
  const Error none = fail(ErrorCode::not_found, "there is no metadata in {}", store.describe());
  if (embedded_store_is_missing(store)) return none;
  REGENT_ASSIGN(backend, reach_backend(store, timeout));
  REGENT_ASSIGN(contents, backend->load([] {}, from_now(timeout)));
  if (contents.empty()) return none;
  REGENT_TRY(backend->refresh(from_now(timeout)));
  StoreReading reading{backend->seat()->epoch, std::move(contents)};
  if (const auto holder = backend->seat()->holder; holder && !store.zookeeper_connect.empty()) {
    reading.running_controller = holder->broker;
  }
  return reading;
}

Result<StoreReading> carry_out(const ReadQuorumFolders& request) {
  REGENT_ASSIGN(reading, read_quorum(*make_posix_disk(), request.folders));
  return StoreReading{reading.epoch, std::move(reading.contents), reading.voters, reading.read};
}

Result<bool> carry_out(const FillStore& request) {
  REGENT_TRY(request.store.quorum_voters.empty() ? fill_shared_store(request)
                                                 : fill_quorum_folder(request));
  return !request.dry_run;
}

Result<std::string> carry_out(const StageRehearsal& request) {
  REGENT_ASSIGN(snapshot, snapshot_from_json(request.snapshot_json));
  // A turn can be repeated, as it must be if a broker's claim was still on its way.
  std::string cluster_id;
  REGENT_TRY(
      poll_until(real_clock(), {request.timeout, "the metadata store"}, [&]() -> Result<bool> {
        REGENT_ASSIGN(staged, stage_once(request, snapshot));
        cluster_id = std::move(staged);
        return true;
      }));
  return cluster_id;
}

}  // namespace regent
