#pragma once

// The phrases that findings, refusals, elections and history share.

#include <fmt/core.h>

#include <functional>
#include <string>
#include <vector>

#include "cluster/model/admin_requests.h"

namespace regent {

using TimeWriter = std::function<std::string(WallTime)>;

/// "a", "a and b", "a, b and c"; of more than `most`, "a, b and 7 more".
std::string in_words(const std::vector<std::string>& items, std::size_t most = 5,
                     std::string_view conjunction = "and");
/// "broker 1", "brokers 1 and 2".
std::string name_brokers(const BrokerList& brokers, std::string_view conjunction = "and");
/// "topic orders", "topics a and b", "12 topics".
std::string name_topics(const std::vector<std::string>& topics);
/// "orders-0", or for several "12 partitions".
std::string name_partitions(const std::vector<TopicPartition>& partitions);
/// "orders-0, orders-1 and 10 more".
std::string list_partitions(const std::vector<TopicPartition>& partitions, std::size_t most = 5);
/// The distinct topics of `partitions`, which must be sorted by topic.
std::vector<std::string> topics_of(const std::vector<TopicPartition>& partitions);

/// The form of a word that agrees with how many `items` there are.
std::string_view agreeing(const auto& items, std::string_view one, std::string_view several) {
  return items.size() == 1 ? one : several;
}
std::string capitalised(std::string text);
/// A reason in plain words: "missed heartbeats".
std::string spoken(Reason reason);

/// "was shut down cleanly": how a broker stopped, without a subject.
std::string_view how_it_stopped(Reason reason);

/// "loses at least 5 records (offsets 5-9), as of 09:14:01", or that the loss is unknown, and why.
std::string describe_loss(const Candidate& candidate, const std::optional<Watermark>& watermark,
                          const TimeWriter& write_time);
/// "its log ends at offset 5 (leader epoch 2)" or "its log is empty".
std::string describe_log(const LogEnd& log);

}  // namespace regent
