#include <algorithm>

#include "admin/input/input_files.h"
#include "admin/operations/elections.h"
#include "cli/elections/elections.h"
#include "cli/framework/checks.h"
#include "cluster/base/json.h"
#include "cluster/controller/lookup.h"

namespace regent {
namespace {

constexpr Duration default_election_wait = 60s;

Result<std::vector<TopicPartition>> parse_partitions(std::string_view list) {
  std::set<TopicPartition> names;
  for (const std::string_view piece : split(list, ',')) {
    const std::string_view word = trim(piece);
    const std::size_t dash = word.rfind('-');
    const auto index =
        dash == std::string_view::npos ? std::nullopt : parse_integer(word.substr(dash + 1));
    if (!index || *index != static_cast<PartitionIndex>(*index)) {
      return usage_error("--partitions: '{}' is not a partition such as orders-0", printable(word));
    }
    names.insert({std::string(word.substr(0, dash)), static_cast<PartitionIndex>(*index)});
  }
  if (names.empty()) return usage_error("--partitions names no partition");
  return std::vector(names.begin(), names.end());
}

Result<std::vector<TopicPartition>> partitions_in_file(Context& context,
                                                       const ElectDialect& dialect,
                                                       const std::string& path) {
  REGENT_ASSIGN(file, read_election_file(path));
  for (const std::string& note : file.notes) context.note("{}", note);
  if (dialect.refuses_unknown_partitions()) {
    REGENT_ASSIGN(snapshot, context.snapshot());
    if (!snapshot.stale) REGENT_TRY(check_against(snapshot.metadata, file));
  }
  return std::move(file.partitions);
}

Result<std::vector<TopicPartition>> named_partitions(Context& context,
                                                     const ElectDialect& dialect) {
  const Arguments& args = context.args();
  if (const auto path = args[elect_flags::path_to_json_file])
    return partitions_in_file(context, dialect, *path);
  std::vector<TopicPartition> names;
  if (args.has(elect_flags::partitions)) {
    REGENT_ASSIGN(parsed, parse_partitions(join(args[elect_flags::partitions], ",")));
    names = std::move(parsed);
  } else if (const auto index = args[elect_flags::partition]) {
    names = {{*args[flags::topic], *index}};
  }
  if (!dialect.refuses_unknown_partitions() && !names.empty()) return names;
  REGENT_ASSIGN(snapshot, snapshot_of_named_topic(context));
  REGENT_TRY(require_metadata(snapshot));
  for (const TopicPartition& name : names) REGENT_TRY(find_partition(snapshot.metadata, name));
  if (!names.empty()) return names;
  snapshot.metadata.for_each_partition([&](const Topic& topic, PartitionIndex index, const auto&) {
    names.push_back({topic.name, index});
  });
  return names;
}

Result<ElectLeaders> election_request(Context& context, const ElectDialect& dialect) {
  using namespace elect_flags;
  const Arguments& args = context.args();
  REGENT_TRY(args.needs(partition, {flags::topic}));
  REGENT_TRY(args.needs(reset_empty, {flags::topic, partition}));
  REGENT_TRY(dialect.check_selection(
      args, {flags::topic, partitions, all_topic_partitions, path_to_json_file}));
  ElectLeaders request{
      .broker = args[broker], .reset_empty = args.has(reset_empty), .dry_run = context.dry_run()};
  request.type = args[election_type].value_or(request.reset_empty ? ElectionType::unclean
                                                                  : ElectionType::preferred);
  if (request.type == ElectionType::preferred && (request.broker || request.reset_empty)) {
    return usage_error("{} needs --election-type unclean",
                       request.broker ? "--broker" : "--reset-empty");
  }
  if (args.has(flags::topic) || args.has(partitions) || args.has(path_to_json_file)) {
    REGENT_ASSIGN(names, named_partitions(context, dialect));
    request.partitions = std::move(names);
  }
  if (request.broker) REGENT_TRY(context.require(Capability::choose_unclean_winner));
  if (request.reset_empty) REGENT_TRY(context.require(Capability::reset_empty));
  return request;
}

Json elect_document(const Elections& elections, const ElectLeaders& request, bool held) {
  return {{"type", as_json(request.type)},
          {"dry_run", !held},
          {"partitions", elections_json(elections, request, held)}};
}

ExitCode show_elections(Context& context, const ElectDialect& dialect, const Elections& elections,
                        const ElectLeaders& request) {
  if (context.json()) context.print_json(elect_document(elections, request, !request.dry_run));
  context.write(request.dry_run ? election_preview(elections, request)
                                : election_lines(elections, request.type, dialect));
  if (elections.partitions.empty()) context.note("No partition needs an election.");
  const auto failed = std::ranges::count_if(elections.partitions, has_failed);
  if (failed == 0) return ExitCode::ok;
  context.note("{} {} be elected; regent doctor gives the ways out.", counted(failed, "partition"),
               request.dry_run ? "cannot" : "could not");
  const bool waited = context.has(flags::wait) && !request.dry_run;
  return waited && request.type == ElectionType::preferred ? ExitCode::unfinished
                                                           : ExitCode::failed;
}

Result<ExitCode> elect_uncleanly(Context& context, const ElectDialect& dialect, Backend& backend,
                                 const ElectLeaders& request) {
  REGENT_ASSIGN(priced, price_unclean_election(backend, request));
  const std::optional<std::string> price = loss_sentence(priced, request);
  if (request.dry_run || !price) return show_elections(context, dialect, priced, request);
  context.write_note(election_preview(priced, request));
  REGENT_TRY(context.confirm(*price, elect_document(priced, request, false)));
  REGENT_ASSIGN(held, elect_as_priced(backend, request, std::move(priced)));
  if (context.has(flags::wait)) {
    const Status led =
        wait_for_leaders(backend, held, context.timeout().value_or(default_election_wait));
    if (!led) return context.report(led.error(), elect_document(held, request, true));
  }
  return show_elections(context, dialect, held, request);
}

}  // namespace

Status ElectDialect::check_selection(const Arguments& args, const FlagList& selectors) const {
  REGENT_TRY(args.exactly_one_of(selectors));
  return {};
}

Result<ExitCode> run_elect(Context& context, const ElectDialect& dialect) {
  REGENT_ASSIGN(request, election_request(context, dialect));
  dialect.print_banner(context);
  REGENT_ASSIGN(backend, context.backend());
  if (request.type == ElectionType::unclean)
    return elect_uncleanly(context, dialect, *backend, request);
  const Duration timeout = context.timeout().value_or(default_election_wait);
  REGENT_ASSIGN(elections, context.has(flags::wait) && !request.dry_run
                               ? elect_preferred_when_ready(*backend, request, timeout)
                               : backend->ask(request));
  explain_copies_under_way(*backend, elections);
  return show_elections(context, dialect, elections, request);
}

Command elect_command() {
  using namespace elect_flags;
  return {
      .name = "elect",
      .summary = "Elect preferred leaders, or a leader for partitions that have none",
      .description =
          "A preferred election loses nothing. An unclean one acts only on partitions without a\n"
          "leader, picks the most complete surviving log, shows the loss and needs --yes. Apache\n"
          "Kafka picks the first replica that is up instead.",
      .common = {.cluster = true, .dry_run = true, .yes = true},
      .flags = list_of(
          election_type, flags::topic.with_help("This topic: all of it, or one --partition"),
          partition, partitions, all_topic_partitions, path_to_json_file, broker, reset_empty,
          flags::wait.with_help(
              "Wait, up to --timeout (default 60s), for preferred replicas to catch up, or for "
              "new leaders to answer"),
          flags::admin_config),
      .examples = {"regent elect --all-topic-partitions --wait",
                   "regent elect --election-type unclean --topic orders --partition 0 --dry-run",
                   "regent elect --reset-empty --topic orders --partition 0 --yes"},
      .run = [](Context& context) { return run_elect(context, {}); }};
}

}  // namespace regent
