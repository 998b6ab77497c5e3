#pragma once

#include <array>
#include <list>

#include "tests/unit/store/store_site.h"

namespace regent::test {

/// One broker's part of a quorum, in a folder of its own under `config.metadata_dir`.
Result<std::unique_ptr<MetadataStore>> open_in_quorum(AsioRuntime& runtime, BrokerConfig config,
                                                      int id);

/// Three voters on loopback. The members under test have no vote, so that every call travels.
class QuorumSite final : public StoreSite {
 public:
  explicit QuorumSite(AsioRuntime& runtime);

  BrokerConfig config() const override;
  void take_away() override { voters_.clear(); }
  void bring_back() override;

 private:
  struct Voter {
    std::unique_ptr<MetadataStore> store;
    std::list<std::unique_ptr<Connection>> greeting;
    std::unique_ptr<Listener> listener;
  };

  void start_voter(const VoterAddress& address);

  AsioRuntime& runtime_;
  ScratchFolder folder_;
  std::array<ReservedPort, 3> ports_;
  std::list<Voter> voters_;
};

}  // namespace regent::test
