#include "admin/serve/record/requests.h"

#include <set>

#include "admin/wording/wording.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"
#include "cluster/controller/loss.h"

namespace regent {
namespace {

/// Fills in what a request is about, and what it asks.
struct RequestWriter {
  HistoryEvent& event;

  void about(const std::vector<TopicPartition>& partitions, std::string_view action) const {
    const std::vector<std::string> topics = topics_of(partitions);
    if (topics.size() == 1) event.topic = topics.front();
    if (partitions.size() == 1) event.partition = partitions.front().partition;
    event.detail = fmt::format("{} {}", action, name_partitions(partitions));
  }

  void operator()(const CreateTopic& request) const {
    event.topic = request.topic;
    event.detail = "create it";
  }
  void operator()(const AddPartitions& request) const {
    event.topic = request.topic;
    event.detail = "grow it to " + counted(request.partitions, "partition");
  }
  void operator()(const DeleteTopics& request) const {
    if (request.topics.size() == 1) event.topic = request.topics.front();
    event.detail = "delete " + join_some(request.topics, 10);
  }
  void operator()(const AlterConfigs& request) const {
    if (request.scope == ConfigScope::topic) event.topic = request.name;
    if (const auto id = parse_integer(request.name); id && request.scope == ConfigScope::broker) {
      event.broker = static_cast<BrokerId>(*id);
    }
    std::vector<std::string> parts;
    for (const auto& entry : request.set) parts.push_back("set " + entry.first);
    for (const std::string& key : request.remove) parts.push_back("remove " + key);
    event.detail = join(parts, ", ");
    if (request.expires_after_ms)
      event.detail += " for " + format_duration(*request.expires_after_ms);
  }
  void operator()(const ElectLeaders& request) const {
    const std::string action = fmt::format("{} election of", name_of(request.type));
    if (request.partitions) return about(*request.partitions, action);
    event.detail = action + " all partitions";
  }
  void operator()(const StartReassignment& request) const {
    std::vector<TopicPartition> names;
    names.reserve(request.partitions.size());
    for (const Assignment& line : request.partitions) names.push_back(line.name());
    about(names, "reassign");
  }
  void operator()(const CancelReassignment& request) const {
    if (request.partitions) return about(*request.partitions, "cancel the move of");
    event.detail = "cancel every move";
  }
  void operator()(const ForgetBroker& request) const {
    event.broker = request.broker;
    event.detail = "forget it";
  }
  // Whoever may read the history need not be allowed to see these, so they are only counted.
  void operator()(const AlterAcls& request) const {
    event.detail =
        fmt::format("add {}, and remove {}", counted(std::ssize(request.add), "ACL"),
                    request.remove_matching.empty() ? std::to_string(request.remove.size())
                                                    : "those that match a filter");
  }
  void operator()(const AlterUsers& request) const {
    event.detail =
        fmt::format("set {}, and remove {}", counted(std::ssize(request.set), "SCRAM credential"),
                    request.remove.size());
  }
  void operator()(const AlterQuotas& request) const {
    event.detail =
        "change the quotas of " + counted(std::ssize(request.changes), "entity", "entities");
  }
  /// Apache Kafka refuses the rest.
  void operator()(const auto& /*request*/) const { event.detail = "a change that Kafka lacks"; }
};

}  // namespace

HistoryEvent request_event(const AdminRequest& request, const Principal& user) {
  HistoryEvent event{
      .kind = EventKind::request, .reason = Reason::admin_request, .requested_by = user.name};
  std::visit(RequestWriter{event}, request);
  return event;
}

HistoryEvent failure_event(HistoryEvent asked, const Error& error) {
  const bool may_have_worked =
      error.code == ErrorCode::outcome_unknown || error.code == ErrorCode::timed_out;
  asked.detail = fmt::format("{} ({}): {}", may_have_worked ? "outcome unknown" : "failed",
                             name_of(error.code), asked.detail);
  return asked;
}

void attribute_election(const ElectLeaders& request, const Principal& user,
                        std::vector<HistoryEvent>& events) {
  std::set<TopicPartition> named;
  if (request.partitions) named = {request.partitions->begin(), request.partitions->end()};
  const bool is_unclean = request.type == ElectionType::unclean;
  for (HistoryEvent& event : events) {
    if (event.reason != (is_unclean ? Reason::unclean_election : Reason::preferred_election) ||
        (request.partitions && !named.contains({*event.topic, *event.partition}))) {
      continue;
    }
    if (!is_unclean) event.reason = Reason::manual_preferred_election;
    event.requested_by = user.name;
    event.inferred = false;
  }
}

void add_prices(Elections& elections, const std::map<TopicPartition, Watermark>& watermarks) {
  for (ElectionOutcome& outcome : elections.partitions) {
    const auto mark = watermarks.find({outcome.topic, outcome.partition});
    if (mark == watermarks.end() || outcome.result == ElectionResult::not_needed) continue;
    outcome.watermark = mark->second;
    for (Candidate& candidate : outcome.candidates) {
      candidate.records_lost = records_lost_at(mark->second, candidate.log.end_offset);
    }
  }
}

}  // namespace regent
