#include "tests/unit/store/quorum_site.h"

#include "cluster/log/disk/posix_disk.h"
#include "cluster/quorum/quorum_store.h"
#include "cluster/store/quorum_control.h"

namespace regent::test {

Result<std::unique_ptr<MetadataStore>> open_in_quorum(AsioRuntime& runtime, BrokerConfig config,
                                                      int id) {
  static const std::unique_ptr<Disk> disk = make_posix_disk();
  config.id = BrokerId{id};
  config.metadata_dir += fmt::format("/{}", id);
  for (const VoterAddress& voter : config.quorum_voters) {
    if (voter.broker == config.id) config.advertised = voter.endpoint;
  }
  // A write of the store before it may still hold the folder.
  Result<std::unique_ptr<MetadataStore>> opened = Error{};
  runtime.run_until(
      [&] {
        if (!opened)
          opened = open_quorum_store(config, {runtime.loop(), runtime.network(), *disk, "hello"});
        return opened || opened.error().code != ErrorCode::in_use;
      },
      patience);
  return opened;
}

QuorumSite::QuorumSite(AsioRuntime& runtime) : runtime_(runtime) { bring_back(); }

BrokerConfig QuorumSite::config() const {
  BrokerConfig config{.metadata_dir = folder_.path(),
                      .file = {{"metadata.log.max.record.bytes.between.snapshots", "8000"}}};
  for (int id = 11; const ReservedPort& port : ports_) {
    config.quorum_voters.push_back({BrokerId{id++}, port.endpoint()});
  }
  return config;
}

void QuorumSite::bring_back() {
  for (const VoterAddress& address : config().quorum_voters) start_voter(address);
}

void QuorumSite::start_voter(const VoterAddress& address) {
  Voter& voter = voters_.emplace_back();
  voter.store = *open_in_quorum(runtime_, config(), raw(address.broker));
  const auto on_accept = [&voter](std::unique_ptr<Connection> connection) {
    auto& waiting = voter.greeting.emplace_back(std::move(connection));
    waiting->start(
        {.on_frame = [&](const Bytes&) { voter.store->quorum()->accept(std::move(waiting)); },
         .on_close = [](CloseReason) {}});
  };
  voter.listener = *runtime_.network().listen(address.endpoint, on_accept);
  voter.store->start({.on_seat = [](const Seat&) {}});
}

}  // namespace regent::test
