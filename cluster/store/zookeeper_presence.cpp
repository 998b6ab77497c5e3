#include "cluster/store/zookeeper_presence.h"

#include "cluster/base/text.h"
#include "cluster/store/store_records.h"

namespace regent {

void ZooPresence::announce(const SeatHolder& broker) {
  if (std::exchange(self_, broker) != broker) listed_in_session_ = 0;
}

Status ZooPresence::refresh(Instant deadline) {
  REGENT_ASSIGN(nodes, client_.read({{ZooRead::Kind::children, path_, true}}, deadline));
  BrokerList listed;
  for (const std::string& name : nodes.front().children) {
    if (const auto id = parse_integer(name)) listed.push_back(static_cast<BrokerId>(*id));
  }
  // Report no expiries across a new session of ours: the others may just be reconnecting too.
  const std::int64_t session = client_.session();
  if (std::exchange(read_in_session_, session) == session) {
    expired_ = united(expired_, without(present_, listed));
  }
  present_ = std::move(listed);

  if (!self_) return {};
  std::erase(expired_, self_->broker);
  if (listed_in_session_ == session && contains(present_, self_->broker)) return {};
  REGENT_TRY(list_self(deadline));
  listed_in_session_ = session;
  return {};
}

Status ZooPresence::list_self(Instant deadline) {
  const std::string path = fmt::format("{}/{}", path_, self_->broker);
  const Bytes data =
      encode_node(BrokerNode{self_->broker, self_->endpoint.host, self_->endpoint.port});
  while (true) {
    REGENT_ASSIGN(nodes, client_.read({{ZooRead::Kind::data, path}}, deadline));
    const ZooNode& node = nodes.front();
    if (node.owner == client_.session() && node.data == data) return {};
    // A predecessor's node lingers until its session expires. The controller has admitted this
    // broker in its place, and swapping them in one step shows nobody an expiry.
    std::vector<ZooWrite> writes;
    if (node.exists) writes.push_back({ZooWrite::Kind::erase, path});
    writes.push_back({ZooWrite::Kind::create_ephemeral, path, data});
    REGENT_TRY(client_.write(std::move(writes), deadline));
  }
}

}  // namespace regent
