#include <algorithm>

#include "cli/framework/format.h"
#include "cli/reassign/views.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

constexpr int summary_bar_width = 12;

std::string before_and_after(const std::string& before, const std::string& after) {
  return before == after ? before : before + " -> " + after;
}

std::string describe_cost(const PlanSummary& summary) {
  if (summary.partitions_changed == 0) {
    return fmt::format("Nothing to move: no change to {}.",
                       counted(summary.partitions, "partition"));
  }
  std::string copies = counted(summary.copies, "copy", "copies");
  if (summary.copies > 0) {
    copies += fmt::format(" ({})", summary.bytes ? format_bytes(*summary.bytes) : "size unknown");
  }
  std::string text = fmt::format("Changes {} of {}: {}, {}, {}.", summary.partitions_changed,
                                 counted(summary.partitions, "partition"), copies,
                                 counted(summary.removals, "removal"),
                                 counted(summary.leader_changes, "new preferred leader"));
  if (summary.copies == 0 || summary.bytes.value_or(0) == 0) return text;
  if (!summary.duration_ms) return text + "\nWithout --throttle, copies run at full speed.";
  return text + fmt::format("\nTime at {} per broker: about {}, and longer under writes.",
                            format_rate(*summary.throttle), format_duration(*summary.duration_ms));
}

std::string broker_table(const PlanSummary& summary, bool bars_of_bytes) {
  const auto measure = [&](const BrokerLoad& load) {
    return bars_of_bytes ? load.bytes.value_or(0) : load.replicas;
  };
  const auto size = [](const BrokerLoad& load) {
    return load.bytes ? format_bytes(*load.bytes) : "unknown";
  };
  std::int64_t fullest = 0;
  for (const BrokerChange& broker : summary.brokers) {
    fullest = std::max({fullest, measure(broker.before), measure(broker.after)});
  }
  const bool racks = std::ranges::any_of(summary.brokers, [](auto& each) { return !!each.rack; });

  std::vector<std::vector<std::string>> rows{
      {"BROKER", "BEFORE", "AFTER", "REPLICAS", "LEADERS", "SIZE"}};
  if (racks) rows[0].insert(rows[0].begin() + 1, "RACK");
  for (const auto& [id, rack, before, after, bytes_in, bytes_out] : summary.brokers) {
    std::vector<std::string> row{
        fmt::format("{}", id),
        draw_bar(measure(before), fullest, summary_bar_width),
        draw_bar(measure(after), fullest, summary_bar_width),
        before_and_after(std::to_string(before.replicas), std::to_string(after.replicas)),
        before_and_after(std::to_string(before.leaders), std::to_string(after.leaders)),
        before_and_after(size(before), size(after))};
    if (racks) row.insert(row.begin() + 1, rack.value_or("-"));
    rows.push_back(std::move(row));
  }
  return format_table(rows, "  ");
}

}  // namespace

std::string draw_bar(std::int64_t part, std::int64_t whole, int width) {
  int filled = 0;
  if (part >= whole && whole > 0) {
    filled = width;
  } else if (part > 0 && whole > 0) {
    const double exact = static_cast<double>(part) / static_cast<double>(whole) * width;
    filled = std::max(1, static_cast<int>(exact));
  }
  return std::string(filled, '#') + std::string(width - filled, '.');
}

void show_plan_summary(Context& context, const PlanSummary& summary, bool bars_of_bytes) {
  context.note("\n{}\n\n{}", describe_cost(summary), broker_table(summary, bars_of_bytes));
}

}  // namespace regent
