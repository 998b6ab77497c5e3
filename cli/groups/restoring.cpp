#include "cli/groups/restoring.h"

#include "admin/records/log_offsets.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"

namespace regent {

Status agree_to_lose_offsets(Context& context, const RetryingClient& kafka, const ResetFile& lost,
                             std::string_view action) {
  std::set<TopicPartition> partitions;
  for (const auto& [group, offsets] : lost.offsets) partitions.merge(keys_in(offsets));
  const Answers<TopicPartition, LogRange> logs = find_ranges(kafka, partitions);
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
      rows, groups, context.cluster_words());
}

}  // namespace regent
