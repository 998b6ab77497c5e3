#include "cli/groups/common.h"

#include "cli/framework/units.h"

namespace regent {

Result<GroupListing> selected_groups(Context& context, const GroupsDialect& dialect,
                                     RecordsBackend& records) {
  if (context.has(group_flags::all_groups)) return records.list_groups({dialect.scope()});
  GroupListing named;
  for (const std::string& name : context.args()[group_flags::group]) named.groups.push_back({name});
  return named;
}

Result<GroupNames> groups_to_change(Context& context, const GroupsDialect& dialect,
                                    RecordsBackend& records) {
  REGENT_ASSIGN(selected, selected_groups(context, dialect, records));
  if (selected.gaps.empty()) return selected.names();
  return fail(selected.gaps[0].code, "{}\nNothing was changed.", selected.gaps[0].message);
}

Result<std::vector<TopicChoice>> given_topics(const Arguments& args) {
  std::vector<TopicChoice> topics;
  for (const std::string& text : args[group_flags::topic]) {
    const std::size_t colon = text.find(':');
    topics.push_back({std::string(trim(text.substr(0, colon)))});
    if (colon == std::string::npos) continue;
    REGENT_ASSIGN(numbers, parse_partition_numbers("--topic", text.substr(colon + 1)));
    topics.back().partitions = std::move(numbers);
  }
  return topics;
}

Status agree_to_lose_offsets(Context& context, RecordsBackend& records, const ResetFile& lost,
                             std::string_view action) {
  std::set<TopicPartition> partitions;
  for (const auto& [group, offsets] : lost.offsets) partitions.merge(keys_in(offsets));
  const Answers<TopicPartition, LogRange> logs = find_ranges(records, partitions);
  for (const auto& [group, offsets] : lost.offsets) {
    std::optional<std::int64_t> unread = 0;
    for (const auto& [partition, offset] : offsets) {
      const Result<LogRange>& log = logs.at(partition);
      if (!log) unread.reset();
      if (unread) *unread += log->end - log->nearest_to(offset);
    }
    context.note("Group '{}' loses its place in {}, with {} yet to read.", printable(group),
                 counted(std::ssize(offsets), "partition"),
                 unread ? counted(*unread, "record") : "an unknown number of records");
  }
  return context.needs_confirmation() ? context.confirm(action) : Status();
}

void note_restoring_offsets(Context& context, const ResetFile& offsets) {
  if (offsets.offsets.empty()) return;
  std::string rows;
  const std::string csv = offsets.to_csv();
  for (const std::string_view row : split(trim(csv), '\n'))
    rows += ' ' + shell_word(printable(row));
  std::string groups;
  for (const auto& entry : offsets.offsets)
    groups += " --group " + shell_word(printable(entry.first));
  context.note(
      "To restore the old offsets: printf '%s\\n'{} | regent groups --reset-offsets{} "
      "--from-file - --execute {}",
      rows, groups, context.connection_flags());
}

}  // namespace regent
