#pragma once

#include <doctest/doctest.h>

#include "admin/diagnose/diagnose.h"

namespace regent {

BrokerList ids(std::initializer_list<int> numbers);

/// A cluster to diagnose, moved from state to state by the controller's own rules.
class Scene {
 public:
  /// Brokers 1 to `brokers`, all well. The last is controller and answers.
  explicit Scene(int brokers);

  Snapshot snapshot;
  DiagnoseOptions options;

  BrokerRecord& broker(int id) { return snapshot.metadata.brokers.at(BrokerId{id}); }
  Topic& topic(const std::string& name) { return snapshot.metadata.topics.at(name); }
  PartitionState& partition(const std::string& name, int index = 0) {
    return topic(name).partitions.at(index);
  }
  WallTime now() const { return *snapshot.taken_at; }

  BrokerRecord& add_broker(int id);
  void add_topic(const std::string& name, const std::vector<BrokerList>& assignment,
                 int min_isr = 1);
  ReplicaStatus& set_log(const std::string& name, int broker, Offset end, int epoch = 0,
                         int index = 0);

  /// Each takes a second.
  void stop(int id, Reason reason = Reason::crash);
  void start(int id, Reason reason = Reason::broker_start);
  void catch_up(int id);

  std::vector<Finding> findings() const { return diagnose(snapshot, options); }
  /// Their codes, as in "broker_down single_rack".
  std::string codes() const;
  /// The one finding, which must have this code.
  Finding only(FindingCode code) const;

 private:
  void settle(Reason reason, const std::function<void(PartitionState&)>& change);
};

/// All the words of a finding, for looking for phrases in.
std::string words_of(const Finding& finding);

}  // namespace regent

#define CHECK_SAYS(text, phrase) CHECK_MESSAGE((text).find(phrase) != std::string::npos, (text))
