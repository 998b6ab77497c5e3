#include "admin/diagnose/signal_checks.h"

#include "cluster/base/text.h"

namespace regent {

const Signals* signals_for(Examination& exam, FindingCode code, SignalKind kind) {
  const Signals* signals = exam.snapshot.signals.get();
  if (signals == nullptr || !exam.snapshot.taken_at) {
    exam.skip_unmeasured(code);
    return nullptr;
  }
  for (const SignalGap& gap : signals->gaps) {
    if (gap.signal == kind) exam.skip(code, gap.reason);
  }
  return signals;
}

WallTime cluster_time(const Examination& exam) {
  // A snapshot of Regent's brokers is dated by one of them, and one of Kafka by the tools.
  const bool dated_by_broker = exam.snapshot.store.has_value();
  return *exam.snapshot.taken_at +
         (dated_by_broker ? Duration() : exam.snapshot.signals->cluster_clock_ahead());
}

std::optional<std::int64_t> broker_number(const Examination& exam, BrokerId id,
                                          const std::string& key) {
  const BrokerRecord& record = exam.broker(id);
  for (const ConfigMap* layer :
       {&record.overrides.values, &exam.metadata.cluster.overrides.values, &record.file_configs}) {
    if (const auto found = layer->find(key); found != layer->end()) {
      return parse_integer(found->second);
    }
  }
  return std::nullopt;
}

TopicSettings settings_of(const Examination& exam, const Topic& topic) {
  const BrokerList& replicas = topic.partitions.front().replicas;
  const BrokerList up = among(replicas, exam.targets());
  return topic_settings(exam.metadata, topic, up.empty() ? replicas.front() : up.front());
}

}  // namespace regent
