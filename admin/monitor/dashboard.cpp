#include "admin/monitor/dashboard.h"

#include "admin/monitor/usage.h"
#include "admin/snapshot/activity.h"

namespace regent {
namespace {

constexpr std::size_t most_group_gaps = 3;

std::optional<DashboardAmount> dashboard_amount(const PartialSum& sum) {
  const std::optional<std::int64_t> value = sum.rounded();
  if (!value) return std::nullopt;
  return DashboardAmount{*value, !sum.is_whole};
}

}  // namespace

Dashboard dashboard_of(const Snapshot& snapshot) {
  Dashboard all{.measured_at = snapshot.taken_at};
  for (const Usage& it : usage_by(UsageKind::brokers, snapshot)) {
    all.brokers.push_back({BrokerId{it.number}, dashboard_amount(it.size),
                           dashboard_amount(it.bytes_in), dashboard_amount(it.bytes_out)});
  }
  for (const Usage& it : usage_by(UsageKind::topics, snapshot)) {
    all.topics.push_back({it.name, dashboard_amount(it.size), dashboard_amount(it.bytes_in),
                          dashboard_amount(it.bytes_out)});
  }
  if (!snapshot.activity) return all;
  all.window_ms = snapshot.activity->window_ms;
  all.group_gaps = snapshot.activity->group_gaps;
  all.group_gaps.resize(std::min(all.group_gaps.size(), most_group_gaps));
  if (snapshot.activity->groups) all.groups = std::vector<DashboardGroup>();
  for (const Usage& it : usage_by(UsageKind::groups, snapshot)) {
    all.groups->push_back({it.name,
                           it.state,
                           it.members,
                           {it.related->begin(), it.related->end()},
                           dashboard_amount(it.lag),
                           dashboard_amount(it.lag_ms),
                           it.advancing});
  }
  return all;
}

}  // namespace regent
