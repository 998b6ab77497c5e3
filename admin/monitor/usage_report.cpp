#include "admin/monitor/usage_report.h"

#include <tuple>

#include "admin/measure/write_rates.h"
#include "admin/snapshot/activity.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

/// Greater comes first, and unknown last.
std::optional<double> usage_rank(UsageOrder order, const Usage& usage) {
  switch (order) {
    case UsageOrder::in:
      return usage.bytes_in.value();
    case UsageOrder::out:
      return usage.bytes_out.value();
    case UsageOrder::size:
      return usage.size.value();
    case UsageOrder::lag:
      // A lag whose time is unknown still comes before no lag.
      return usage.lag.known > 0 ? std::max(usage.lag_ms.known, 1.0) : usage.lag.value();
    case UsageOrder::idle:
      if (usage.last_write)
        return -static_cast<double>(usage.last_write->time_since_epoch().count());
      return usage.holds_nothing ? std::optional(0.0) : std::nullopt;
    case UsageOrder::replicas:
      return static_cast<double>(usage.replicas);
    case UsageOrder::leaders:
      return static_cast<double>(usage.leaders);
    case UsageOrder::name:
      break;
  }
  return std::nullopt;
}

Json usage_json(UsageKind kind, const Usage& usage) {
  Json entry = Json::object();
  Json partial = Json::array();
  const auto put = [&](const char* key, const PartialSum& sum) {
    entry[key] = sum.value() ? Json(whole_number(sum.known)) : Json();
    if (sum.value() && !sum.is_whole) partial.push_back(key);
  };
  const Json related = usage.related ? Json(*usage.related) : Json();
  if (kind == UsageKind::brokers) {
    entry = {{"id", usage.number},
             {"rack", as_json(usage.rack)},
             {"state", as_json(usage.state)},
             {"replicas", usage.replicas},
             {"leaders", usage.leaders}};
    put("free_bytes", usage.free_space);
    put("leader_bytes_in_per_second", usage.leader_bytes_in);
  } else if (kind == UsageKind::groups) {
    entry = {{"name", usage.name},
             {"state", as_json(usage.state)},
             {"members", as_json(usage.members)},
             {"topics", related},
             {"advancing", as_json(usage.advancing)}};
  } else {
    entry = kind == UsageKind::topics ? Json{{"name", usage.name}, {"partitions", usage.partitions}}
                                      : Json{{"topic", usage.name},
                                             {"partition", usage.number},
                                             {"leader", as_json(usage.leader)}};
    entry["last_write"] = as_json(usage.last_write);
    entry["readers"] = related;
    put("stored_bytes", usage.stored);
    put("records_in_per_second", usage.records_in);
    entry["records_in_per_second"] = as_json(rounded_rate(usage.records_in.value()));
  }
  if (kind != UsageKind::groups) {
    put("size_bytes", usage.size);
    put("bytes_in_per_second", usage.bytes_in);
  }
  put("bytes_out_per_second", usage.bytes_out);
  if (kind != UsageKind::brokers) {
    put("lag", usage.lag);
    put("lag_ms", usage.lag_ms);
  }
  entry["lower_bounds"] = std::move(partial);
  return entry;
}

}  // namespace

UsageReport usage_report(const Snapshot& snapshot, const UsageQuery& query) {
  const bool of_groups = query.kind == UsageKind::groups;
  UsageReport report{query.kind, query.order.value_or(of_groups ? UsageOrder::lag : UsageOrder::in),
                     usage_by(query.kind, snapshot)};
  if (of_groups && query.of_one_topic) {
    std::erase_if(report.rows, [](const Usage& usage) { return usage.partitions == 0; });
  }
  if (report.order != UsageOrder::name) {
    std::ranges::stable_sort(report.rows, std::greater{}, [&](const Usage& usage) {
      return std::tuple(usage_rank(report.order, usage), usage.size.known, usage.lag.known);
    });
  }
  report.total = report.rows.size();
  if (query.limit > 0 && query.limit < report.total) report.rows.resize(query.limit);
  return report;
}

Json usage_report_json(const UsageReport& report, const Snapshot& snapshot) {
  Json document = Json::object();
  document["cluster_id"] = snapshot.metadata.cluster.id;
  document["taken_at"] = as_json(snapshot.taken_at);
  document["window_ms"] = snapshot.activity ? as_json(snapshot.activity->window_ms) : Json();
  document["sort"] = as_json(report.order);
  document["total"] = report.total;
  document["unreachable"] = as_json(snapshot.unreachable);
  document["group_gaps"] = snapshot.activity ? Json(snapshot.activity->group_gaps) : Json::array();
  Json& rows = document[std::string(name_of(report.kind))] = Json::array();
  for (const Usage& usage : report.rows) rows.push_back(usage_json(report.kind, usage));
  return document;
}

}  // namespace regent
