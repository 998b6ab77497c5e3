#include <algorithm>
#include <array>

#include "admin/input/entry_reader.h"
#include "admin/input/input_files.h"
#include "admin/input/repeats.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

constexpr FileShape plan_shape{
    "a plan", "partitions",
    R"({"version":1,"partitions":[{"topic":"orders","partition":0,"replicas":[1,2]}]})"};

Status read_replicas(EntryReader& reader, LooseValue list, BrokerList& replicas,
                     std::vector<TextOffset>& places) {
  constexpr std::string_view what = "a broker id";
  if (list.kind() == LooseKind::array) {
    for (const LooseValue element : list.children()) {
      REGENT_ASSIGN(id, reader.number(element, what));
      replicas.push_back(BrokerId{id});
      places.push_back(element.at());
    }
  } else if (list.is_scalar() && !list.is_null()) {
    reader.repairs().note(list.at(), "read replicas without brackets as a list");
    for (const std::string_view piece : split(list.text(), ',')) {
      REGENT_ASSIGN(id, reader.number_in(piece, list.at(), what));
      replicas.push_back(BrokerId{id});
      places.push_back(list.at());
    }
  } else {
    return reader.expected("a list of broker ids", list);
  }
  if (replicas.empty()) {
    return reader.source().error_at(list.at(), "this partition is given no replicas",
                                    "List at least one broker, or remove the entry.");
  }
  if (const auto repeat = first_repeat(replicas)) {
    return reader.source().error_at(
        places[repeat->again], fmt::format("broker {} is listed twice", replicas[repeat->again]),
        "Each replica of a partition needs a broker of its own.");
  }
  return {};
}

Status read_log_dirs(EntryReader& reader, LooseValue list, const Assignment& line,
                     std::vector<RequestedLogDir>& requested) {
  const BrokerList& replicas = line.replicas;
  const std::vector<LooseValue> directories =
      list.kind() == LooseKind::array ? list.children() : std::vector{list};
  for (std::size_t index = 0; index < directories.size(); ++index) {
    const LooseValue directory = directories[index];
    if (directory.text() == "any" || lower_case(trim(directory.text())) == "any") continue;
    if (!directory.text().starts_with('/')) {
      return reader.source().error_at(
          directory.at(),
          fmt::format("expected \"any\" or an absolute path, not {}", directory.description()));
    }
    if (directories.size() != replicas.size()) {
      return reader.source().error_at(
          list.at(),
          fmt::format("\"log_dirs\" has {} for {}",
                      counted(std::ssize(directories), "entry", "entries"),
                      counted(std::ssize(replicas), "replica")),
          "Give one for each replica, or remove \"log_dirs\".");
    }
    requested.push_back(
        {replicas[index], std::string(directory.text()), directory.at(), line.name()});
  }
  if (directories.size() != replicas.size()) {
    reader.repairs().note(list.at(),
                          R"(read "log_dirs" of the wrong length as "any" for every replica)");
  }
  return {};
}

Status read_plan_entry(EntryReader& reader, LooseValue entry, PlanFile& plan) {
  static constexpr std::array<std::string_view, 4> keys = {"topic", "partition", "replicas",
                                                           "log_dirs"};
  REGENT_ASSIGN(values, reader.members(entry, keys, 3));
  REGENT_ASSIGN(topic, reader.topic_name(*values[0]));
  REGENT_ASSIGN(partition, reader.number(*values[1], "a partition number"));
  Assignment assignment{std::move(topic), partition, {}};
  EntryPlace place{values[0]->at(), values[1]->at(), {}};
  REGENT_TRY(read_replicas(reader, *values[2], assignment.replicas, place.replicas));
  if (values[3]) REGENT_TRY(read_log_dirs(reader, *values[3], assignment, plan.log_dirs));
  plan.partitions.push_back(std::move(assignment));
  plan.places.push_back(std::move(place));
  return {};
}

}  // namespace

Result<PlanFile> parse_plan(SourceText source) {
  PlanFile plan;
  plan.source = std::make_shared<const SourceText>(std::move(source));
  EntryReader reader(*plan.source, plan_shape);
  REGENT_ASSIGN(entries, reader.entries());
  if (entries.empty()) {
    return plan.source->error_at(reader.list_at(), "the plan lists no partitions");
  }
  std::vector<TopicPartition> names;
  for (const LooseValue entry : entries) {
    REGENT_TRY(read_plan_entry(reader, entry, plan));
    names.push_back(plan.partitions.back().name());
  }
  REGENT_TRY(refuse_repeated_partition(*plan.source, names, plan.places));
  plan.notes = reader.repairs().lines(*plan.source);
  return plan;
}

Result<PlanFile> read_plan_file(const std::string& path) {
  REGENT_ASSIGN(source, read_source_text(path));
  return parse_plan(std::move(source));
}

}  // namespace regent
