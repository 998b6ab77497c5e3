#include "cluster/store/zookeeper_layout.h"

#include <algorithm>

#include "cluster/base/logging.h"
#include "cluster/base/text.h"
#include "cluster/store/store_rules.h"

namespace regent {

ZooLayout::ZooLayout(ZooClient& client, const std::string& root)
    : chroot(root),
      controller(root + "/controller"),
      controller_epoch(root + "/controller_epoch"),
      presence(root + std::string(presence_root)),
      marker(root + std::string(bookkeeping_root)),
      seat_guard(marker + "/seat"),
      commit_guard(marker + "/commit"),
      client_(client) {}

template <class Node>
Result<Node> ZooLayout::decode(const std::string& path, const ZooNode& node) const {
  if (!node.exists) return gone(path + " has gone");
  Result<Node> decoded = decode_node<Node>(node.data);
  if (decoded) return decoded;
  return fail(decoded.error().code, "cannot use {} in {}: {}", path, client_.name(),
              decoded.error().message);
}

Error ZooLayout::gone(std::string_view what) const {
  return fail(ErrorCode::store_unavailable, "{} no longer holds this cluster's metadata: {}",
              client_.name(), what);
}

Status ZooLayout::open(UuidBits new_store_id, Instant deadline) {
  while (true) {
    // The marker is read last: another broker may create the whole tree between two reads.
    std::vector<ZooRead> reads{{ZooRead::Kind::sync, "/"}, {ZooRead::Kind::data, marker}};
    if (!store_id_) {
      reads.insert(reads.end() - 1, {ZooRead::Kind::children, chroot.empty() ? "/" : chroot});
    }
    REGENT_ASSIGN(nodes, client_.read(reads, deadline));
    if (store_id_ || nodes.back().exists) {
      REGENT_ASSIGN(found, decode<MarkerNode>(marker, nodes.back()));
      if (store_id_ && store_id_ != found.store) return gone("another cluster's is in its place");
      if (!store_id_ && client_.has_digest()) REGENT_TRY(protect_if_open(deadline));
      store_id_ = found.store;
      return {};
    }
    REGENT_TRY(check_empty(nodes[1]));
    REGENT_TRY(create(new_store_id, deadline));
  }
}

Status ZooLayout::protect_if_open(Instant deadline) {
  constexpr std::size_t nodes_per_wave = 500;
  using Kind = ZooRead::Kind;
  REGENT_ASSIGN(ends, client_.read({{Kind::acl, chroot}, {Kind::acl, marker}}, deadline));
  if (!ends[0].anyone_may_write && !ends[1].anyone_may_write) return {};
  log_info("giving the nodes under {} in {} to regent.zookeeper.digest's user", chroot,
           client_.name());
  for (std::vector<std::string> paths{chroot}; !paths.empty();) {
    std::vector<ZooRead> wave;
    for (; !paths.empty() && wave.size() < nodes_per_wave; paths.pop_back()) {
      // The marker comes last, so that the next start finishes what is cut short.
      if (paths.back() != marker) wave.push_back({Kind::protect, paths.back()});
      wave.push_back({Kind::children, paths.back()});
    }
    deadline = std::chrono::steady_clock::now() + MetadataStore::operation_deadline;
    REGENT_ASSIGN(nodes, client_.read(wave, deadline));
    for (std::size_t index = 0; index < wave.size(); ++index) {
      for (const std::string& name : nodes[index].children) {
        paths.push_back(wave[index].path + '/' + name);
      }
    }
  }
  REGENT_TRY(client_.read({{Kind::protect, marker}}, deadline));
  return {};
}

Status ZooLayout::check_empty(const ZooNode& root) const {
  std::vector<std::string> names = root.children;
  if (chroot.empty()) std::erase(names, "zookeeper");
  if (names.empty()) return {};
  std::ranges::sort(names);
  const bool kafka = std::ranges::binary_search(names, "brokers");
  return fail(ErrorCode::wrong_cluster,
              "{} in {} holds nodes that Regent did not create ({}){}, so it was left untouched; "
              "end zookeeper.connect with a path of Regent's own, such as /regent-cluster",
              chroot.empty() ? "/" : chroot, client_.name(), printable(join_some(names)),
              kafka ? " and looks like an Apache Kafka cluster's" : "");
}

/// Ignores whether each write took effect, because the caller reads the tree again.
Status ZooLayout::create(UuidBits store_id, Instant deadline) {
  constexpr auto make = ZooWrite::Kind::create;
  std::string path;
  for (const std::string_view step : split(chroot, '/')) {
    if (step.empty()) continue;
    path += fmt::format("/{}", step);
    // Check before creating, since we may have no right to write above the chroot.
    REGENT_ASSIGN(nodes, client_.read({{ZooRead::Kind::stat, path}}, deadline));
    if (!nodes.front().exists) {
      const auto kind = path == chroot ? make : ZooWrite::Kind::create_shared;
      REGENT_TRY(client_.write({{kind, path}}, deadline));
    }
  }
  std::vector<ZooWrite> writes;
  for (const std::string_view root : key_roots)
    writes.push_back({make, chroot + std::string(root)});
  writes.push_back({make, presence});
  writes.push_back({make, controller_epoch, "0"});
  writes.push_back({make, marker, encode_node(MarkerNode{.store = store_id})});
  writes.push_back({make, seat_guard, encode_node(GuardNode{})});
  writes.push_back({make, commit_guard, encode_node(GuardNode{})});
  REGENT_TRY(client_.write(std::move(writes), deadline));
  return {};
}

Result<SeatReading> ZooLayout::read_seat(Instant deadline) {
  // There is no atomic read of several nodes, but every claim and resignation sets the guard.
  const std::vector<ZooRead> reads{
      {ZooRead::Kind::sync, "/"},
      {ZooRead::Kind::data, seat_guard, true},
      {ZooRead::Kind::data, controller, true},
      {ZooRead::Kind::data, controller_epoch},
      {ZooRead::Kind::data, commit_guard},
      {ZooRead::Kind::stat, seat_guard},
  };
  while (true) {
    REGENT_ASSIGN(nodes, client_.read(reads, deadline));
    if (nodes[1].version != nodes[5].version) continue;
    const ZooNode& holder = nodes[2];
    const ZooNode& epoch = nodes[3];
    REGENT_ASSIGN(seat, decode<GuardNode>(seat_guard, nodes[1]));
    REGENT_ASSIGN(commits, decode<GuardNode>(commit_guard, nodes[4]));
    if (!epoch.exists) return gone(controller_epoch + " has gone");
    if (parse_integer(epoch.data) != raw(seat.epoch)) {
      return fail(ErrorCode::store_unavailable,
                  "{} in {} is \"{}\", but Regent last set it to {}; stop whatever else writes "
                  "there, such as a Kafka broker, and set it back",
                  controller_epoch, client_.name(), printable(epoch.data.substr(0, 20)),
                  seat.epoch);
    }
    SeatReading reading{.seat = {seat.epoch, std::nullopt, seat.challenged, seat.answered},
                        .holder_session = holder.owner,
                        .epoch_version = epoch.version,
                        .seat_guard = {seat, nodes[1].version},
                        .commit_guard = {commits, nodes[4].version}};
    if (holder.exists) {
      REGENT_ASSIGN(broker, decode<BrokerNode>(controller, holder));
      reading.seat.holder = SeatHolder{broker.brokerid, {broker.host, broker.port}};
    }
    return reading;
  }
}

}  // namespace regent
