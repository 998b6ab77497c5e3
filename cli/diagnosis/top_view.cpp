#include "cli/diagnosis/top_view.h"

namespace regent {
namespace {

std::string size_cell(double bytes) { return format_bytes(whole_number(bytes)); }
std::string rate_cell(double rate) { return rate > 0 ? format_rate(whole_number(rate)) : "0"; }
std::string count_cell(double count) {
  return count > 0 && count < 10 ? fmt::format("{:.2g}", std::max(count, 0.01))
                                 : std::to_string(whole_number(count));
}
std::string age_cell(double ms) { return format_age(Duration(whole_number(ms))); }

std::string sum_cell(const PartialSum& sum, std::string (*cell)(double)) {
  if (!sum.value()) return "?";
  return (sum.is_whole ? "" : ">") + cell(sum.known);
}

std::string last_write_cell(const Usage& usage, std::optional<WallTime> now) {
  if (!usage.last_write) return usage.holds_nothing ? "empty" : "?";
  if (!now) return format_local_time(*usage.last_write);
  const Duration age = *now - *usage.last_write;
  return age < 2s ? "now" : format_age(age) + " ago";
}

std::string related_cell(const Usage& usage) {
  if (!usage.related) return "?";
  if (usage.related->empty()) return "none";
  return join_some({usage.related->begin(), usage.related->end()}, 2);
}

using Cells = std::vector<std::pair<std::string, std::string>>;

Cells log_cells(UsageKind kind, const Usage& usage, std::optional<WallTime> now) {
  const bool is_read = !usage.related || !usage.related->empty();
  Cells cells{{"TOPIC", usage.name}, {"PARTS", std::to_string(usage.partitions)}};
  if (kind == UsageKind::partitions) {
    cells = {{"PARTITION", to_string(TopicPartition{usage.name, usage.number})},
             {"LEADER", usage.leader ? fmt::format("{}", *usage.leader) : "none"}};
  }
  cells.insert(cells.end(), {{"SIZE", sum_cell(usage.size, size_cell)},
                             {"IN", sum_cell(usage.bytes_in, rate_cell)},
                             {"OUT", sum_cell(usage.bytes_out, rate_cell)},
                             {"RECORDS/S", sum_cell(usage.records_in, count_cell)},
                             {"LAST-WRITE", last_write_cell(usage, now)},
                             {"LAG-TIME", is_read ? sum_cell(usage.lag_ms, age_cell) : "-"},
                             {"READERS", related_cell(usage)}});
  return cells;
}

Cells cells_of(UsageKind kind, const Usage& usage, std::optional<WallTime> now) {
  if (kind == UsageKind::brokers) {
    return {
        {"BROKER", fmt::format("{}{}", usage.number,
                               usage.state == "up" ? "" : " (" + usage.state.value_or("") + ")")},
        {"RACK", usage.rack.value_or("-")},
        {"REPLICAS", std::to_string(usage.replicas)},
        {"LEADERS", std::to_string(usage.leaders)},
        {"SIZE", sum_cell(usage.size, size_cell)},
        {"FREE", sum_cell(usage.free_space, size_cell)},
        {"IN", sum_cell(usage.bytes_in, rate_cell)},
        {"OUT", sum_cell(usage.bytes_out, rate_cell)},
        {"PRODUCED", sum_cell(usage.leader_bytes_in, rate_cell)}};
  }
  if (kind != UsageKind::groups) return log_cells(kind, usage, now);
  return {{"GROUP", usage.name},
          {"STATE", usage.state.value_or("?")},
          {"MEMBERS", usage.members ? std::to_string(*usage.members) : "?"},
          {"READS", sum_cell(usage.bytes_out, rate_cell)},
          {"LAG", sum_cell(usage.lag, count_cell)},
          {"LAG-TIME", sum_cell(usage.lag_ms, age_cell)},
          {"OFFSETS", !usage.advancing.has_value() ? "-"
                      : *usage.advancing           ? "rising"
                                                   : "still"},
          {"TOPICS", related_cell(usage)}};
}

}  // namespace

std::string usage_table(UsageKind kind, const std::vector<Usage>& rows,
                        std::optional<WallTime> now) {
  Rows table{texts_of(cells_of(kind, Usage{}, now), [](auto& cell) { return cell.first; })};
  for (const Usage& usage : rows) {
    table.push_back(texts_of(cells_of(kind, usage, now), [](auto& cell) { return cell.second; }));
  }
  return format_table(table);
}

}  // namespace regent
