// --undelete, and --list --deleted.

#include <algorithm>

#include "cli/framework/checks.h"
#include "cli/topics/pattern.h"
#include "cli/topics/topics.h"
#include "cluster/base/json.h"

namespace regent {

Result<ExitCode> list_deleted_topics(Context& context) {
  REGENT_TRY(context.require(Capability::undelete));
  REGENT_ASSIGN(pattern, TopicPattern::parse(context.args()[flags::topic].value_or(".*")));
  REGENT_ASSIGN(snapshot, context.snapshot());
  REGENT_TRY(require_metadata(snapshot));
  context.note_if_stale(snapshot);
  std::vector<DeletionRecord> records;
  for (const auto& [id, topic] : snapshot.metadata.deleted) {
    if (topic.can_return() && pattern.matches(topic.record.name)) records.push_back(topic.record);
  }
  std::ranges::sort(records, {}, [](const auto& it) { return std::tie(it.name, it.deleted_at); });

  const Duration grace = deleted_topic_grace(agreed_cleanup_keys(snapshot.metadata));
  Json topics = Json::array();
  Rows rows{{"TOPIC", "ID", "PARTITIONS", "DELETED", "BY", "KEPT UNTIL"}};
  for (const DeletionRecord& record : records) {
    topics.push_back({{"name", record.name},
                      {"id", as_json(record.id)},
                      {"partition_count", record.partition_count},
                      {"deleted_at", as_json(record.deleted_at)},
                      {"deleted_by", record.deleted_by},
                      {"kept_until", as_json(record.deleted_at + grace)}});
    rows.push_back({record.name, to_string(record.id), std::to_string(record.partition_count),
                    format_local_time(record.deleted_at), record.deleted_by,
                    format_local_time(record.deleted_at + grace)});
  }
  if (context.json()) {
    context.print_json({{"action", "list"}, {"stale", snapshot.stale}, {"topics", topics}});
  }
  records.empty() ? context.note("No deleted topic can be brought back.")
                  : context.write(format_table(rows));
  return ExitCode::ok;
}

Result<ExitCode> undelete_topic(Context& context, const TopicsDialect&) {
  REGENT_TRY(context.require(Capability::undelete));
  REGENT_ASSIGN(backend, context.backend());
  REGENT_ASSIGN(id, wanted_topic_id(context.args()));
  UndeleteTopic request{*context.args()[flags::topic], id, std::nullopt, context.dry_run()};
  REGENT_ASSIGN(snapshot, context.snapshot({.statuses = true, .topic = request.topic}));

  // A producer that was still running has usually had the topic created anew.
  Price price;
  if (const Topic* recreated = snapshot.metadata.topic(request.topic)) {
    request.replaces = recreated->id;
    const std::string reason =
        fmt::format("There is a new topic {}, which would be deleted to make way.", request.topic);
    REGENT_ASSIGN(agreed, agree_to_price(context, snapshot, {request}, reason));
    price = std::move(agreed);
  }
  REGENT_ASSIGN(layout, backend->ask(request));
  context.warn(layout.warnings);
  context.print("{} back topic {}, with {}.", context.dry_run() ? "Would bring" : "Brought",
                layout.topic, counted(std::ssize(layout.assignment), "partition"));
  return report_topic_change(context, "undelete", Json::array({topic_layout_json(layout)}), price);
}

}  // namespace regent
