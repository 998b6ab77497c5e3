#include "cluster/quorum/founding.h"

#include "cluster/base/text.h"

namespace regent::quorum {

Result<Founding> plan_founding(
    const std::vector<VoterAddress>& configured,
    const std::function<const Presence*(const VoterAddress&)>& presence_of) {
  BrokerList ids;
  std::vector<std::string> silent;
  for (const VoterAddress& voter : configured) {
    ids.push_back(voter.broker);
    if (presence_of(voter) != nullptr) continue;
    silent.push_back(fmt::format("{} at {}", voter.broker, to_string(voter.endpoint)));
  }
  if (!silent.empty()) {
    return fail(ErrorCode::store_unavailable,
                "no voter that holds the metadata answers, and founding a new quorum takes every "
                "voter; waiting for {} {}",
                silent.size() == 1 ? "broker" : "brokers", join(silent, ", "));
  }

  Founding founding{ids.front()};
  const Presence* imported = nullptr;
  const Presence* used = nullptr;
  for (const VoterAddress& voter : configured) {
    const Presence& heard = *presence_of(voter);
    const FoundingOffer& offer = heard.offer;
    if (!heard.quorum.is_zero()) {
      return fail(ErrorCode::store_unavailable, "broker {} has the metadata", voter.broker);
    }
    if (offer.voters != ids) {
      return fail(ErrorCode::store_unavailable,
                  "controller.quorum.voters names brokers {} here but {} on broker {}; a quorum is "
                  "founded only when they agree",
                  to_string(ids), to_string(offer.voters), voter.broker);
    }
    if (offer.import && imported != nullptr && offer.import != imported->offer.import) {
      return fail(ErrorCode::store_unavailable,
                  "different metadata was imported on brokers {} and {}; stop one and remove its "
                  "regent-quorum folder",
                  imported->broker, voter.broker);
    }
    if (offer.import && imported == nullptr) imported = &heard;
    if (!offer.cluster_id.empty()) used = &heard;
    founding.voters.push_back({heard.member, voter, true});
  }
  if (used != nullptr && imported == nullptr) {
    return fail(ErrorCode::store_unavailable,
                "the logs of broker {} belong to cluster {}, but no voter holds its metadata; stop "
                "the brokers and run `regent metadata import`",
                used->broker, printable(used->offer.cluster_id));
  }
  if (imported != nullptr) founding.founder = imported->broker;
  return founding;
}

}  // namespace regent::quorum
