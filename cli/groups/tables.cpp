#include "cli/groups/tables.h"

namespace regent {
namespace {

/// "orders:0,1;payments:2", with 10 before 2.
std::string assignment_cell(const std::vector<TopicPartition>& assignment) {
  std::map<std::string, std::set<std::string>> numbers;
  for (const auto& [topic, index] : assignment) numbers[topic + ":"].insert(std::to_string(index));
  const auto topics = texts_of(
      numbers, [](auto& it) { return it.first + join({it.second.begin(), it.second.end()}, ","); });
  return topics.empty() ? "-" : join(topics, ";");
}

}  // namespace

std::string kafka_table(const Context& context, std::vector<KafkaColumn> columns, Rows rows,
                        std::string_view line_end) {
  std::vector<std::string> headings;
  for (std::size_t at = 0; at < columns.size(); ++at) {
    headings.push_back(columns[at].heading);
    for (std::vector<std::string>& row : rows) {
      row[at] = printable(row[at]);
      if (!columns[at].grows) continue;
      columns[at].width = std::max({columns[at].width, row[at].size(), headings.back().size()});
    }
  }
  rows.insert(rows.begin(), std::move(headings));
  if (context.screen()) {
    for (std::size_t at = columns.size(); at-- > 0;) {
      if (columns[at].shown) continue;
      for (std::vector<std::string>& row : rows)
        row.erase(row.begin() + static_cast<std::ptrdiff_t>(at));
    }
    return format_table(rows);
  }
  std::string table;
  for (const std::vector<std::string>& row : rows) {
    std::vector<std::string> cells;
    for (std::size_t at = 0; at < columns.size(); ++at) {
      if (columns[at].shown) cells.push_back(fmt::format("{:<{}}", row[at], columns[at].width));
    }
    table += join(cells, " ").append(line_end);
  }
  return table;
}

std::string lag_table(const Context& context, const ConsumerGroup& group, const GroupLag& lag,
                      bool verbose, bool with_time) {
  Rows rows;
  for (const PartitionLag& each : lag) {
    const auto of_readers = [&](std::string GroupMember::* field) {
      const auto cells = texts_of(each.readers, [&](auto at) { return group.members[at].*field; });
      return cells.empty() ? "-" : join(cells, ",");
    };
    rows.push_back({group.name, each.partition.topic, std::to_string(each.partition.partition),
                    each.committed ? number_or_dash(each.committed->leader_epoch) : "-",
                    each.committed ? std::to_string(each.committed->offset) : "-",
                    each.log ? std::to_string(each.log->end) : "-", number_or_dash(each.lag()),
                    of_readers(&GroupMember::id), of_readers(&GroupMember::host),
                    of_readers(&GroupMember::client_id),
                    each.lag_time ? format_age(*each.lag_time) : "-"});
  }
  if (rows.empty()) return {};
  const auto table = [&](bool with_members) {
    return kafka_table(context,
                       {{"GROUP", 15, true},
                        {"TOPIC", 15, true},
                        {"PARTITION", 10},
                        {"LEADER-EPOCH", 15, false, verbose},
                        {"CURRENT-OFFSET", 15},
                        {"LOG-END-OFFSET", 15},
                        {"LAG", 15},
                        {"CONSUMER-ID", 15, true, with_members},
                        {"HOST", 15, true, with_members},
                        {"CLIENT-ID", 0, with_time, with_members},
                        {"LAG-TIME", 0, false, with_time}},
                       rows);
  };
  const std::string whole = table(true);
  const std::optional<Screen> screen = context.screen();
  if (!screen || whole.find('\n') <= screen->width) return "\n" + whole;
  // On a narrow terminal the members, repeated under every row, would hide the lag.
  return "\n" + table(false) +
         (group.members.empty() ? "" : "For who reads each partition, add --members --verbose.\n");
}

std::string members_table(const Context& context, const ConsumerGroup& group, bool verbose) {
  bool any_static = false;
  std::set<bool> protocols;
  Rows rows;
  for (const GroupMember& member : group.members) {
    any_static |= member.instance_id.has_value();
    if (member.upgraded) protocols.insert(*member.upgraded);
    rows.push_back({group.name, member.id, member.instance_id.value_or(""), member.host,
                    member.client_id, std::to_string(member.assignment.size()),
                    number_or_dash(member.epoch), assignment_cell(member.assignment),
                    number_or_dash(group.target_epoch), assignment_cell(member.target),
                    number_or_dash(member.upgraded)});
  }
  return "\n" + kafka_table(context,
                            {{"GROUP", 15, true},
                             {"CONSUMER-ID", 15, true},
                             {"GROUP-INSTANCE-ID", 17, true, any_static},
                             {"HOST", 15, true},
                             {"CLIENT-ID", 15, true},
                             {"#PARTITIONS", 15},
                             {"CURRENT-EPOCH", 15, false, verbose},
                             {"CURRENT-ASSIGNMENT", 20, true, verbose},
                             {"TARGET-EPOCH", 15, false, verbose},
                             {"TARGET-ASSIGNMENT", 20, true, verbose},
                             {"UPGRADED", 0, false, verbose && protocols.size() > 1}},
                            std::move(rows), verbose ? "\n" : " \n");
}

std::string state_table(const Context& context, const ConsumerGroup& group, bool verbose) {
  const Endpoint& address = group.coordinator_address;
  const std::vector<std::string> row = {
      group.name,
      fmt::format("{}:{}  ({})", address.host, address.port, group.coordinator),
      group.assignor.empty() ? "-" : group.assignor,
      group.state,
      number_or_dash(group.epoch),
      number_or_dash(group.target_epoch),
      std::to_string(group.members.size())};
  return "\n" + kafka_table(context,
                            {{"GROUP", 15, true},
                             {"COORDINATOR (ID)", 25, true},
                             {"ASSIGNMENT-STRATEGY", 20},
                             {"STATE", 20},
                             {"GROUP-EPOCH", 15, false, verbose},
                             {"TARGET-ASSIGNMENT-EPOCH", 25, false, verbose},
                             {"#MEMBERS"}},
                            {row});
}

}  // namespace regent
