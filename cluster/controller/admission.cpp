#include "cluster/controller/admission.h"

namespace regent {

Admission judge_admission(const Metadata& metadata, const Registration& newcomer,
                          std::optional<SittingBroker> sitting) {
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
