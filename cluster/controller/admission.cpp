#include "cluster/controller/admission.h"

namespace regent {

Status check_store_is_current(const ControllerState& state, BrokerId broker, Revision on_disk,
                              const StoreHealth& store) {
  const Revision told = state.told_up_to(broker);
  if (on_disk <= told) return {};
  return fail(ErrorCode::unsafe,
              "the metadata store at {} is an old copy, or one that the cluster has moved away "
              "from: the disks of broker {} have seen revision {}, and the store knows of none "
              "after {}. Point the broker at the right store. To go back to this metadata, stop "
              "every broker, export it, and import it with --outdated",
              store.location, broker, on_disk, told);
}

Status check_feature_level(const Metadata& metadata, const BrokerRecord& newcomer) {
  if (newcomer.feature_level >= metadata.cluster.feature_level) return {};
  return fail(ErrorCode::newer_format,
              "the cluster is at feature level {}, and broker {} knows only level {}; run the "
              "newer release",
              metadata.cluster.feature_level, newcomer.id, newcomer.feature_level);
}

Admission judge_admission(const Metadata& metadata, const Registration& newcomer,
                          std::optional<RegisteredBroker> sitting) {
  const BrokerRecord* known = metadata.broker(newcomer.broker.id);
  if (known == nullptr || !known->is_up() || known->run == newcomer.broker.run) {
    return Admission::admit;
  }
  const bool same_disk = known->disk == newcomer.broker.disk;
  if (!sitting) {
    const bool same_address = known->endpoint == newcomer.broker.endpoint;
    return same_disk || same_address ? Admission::admit : Admission::wait;
  }
  if (same_disk && newcomer.starts > sitting->starts) return Admission::admit;
  return sitting->heard_since ? Admission::id_in_use : Admission::wait;
}

}  // namespace regent
