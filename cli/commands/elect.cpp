#include <algorithm>

#include "admin/input/input_files.h"
#include "admin/operations/elections.h"
#include "cli/diagnosis/election_view.h"
#include "cli/framework/snapshot_checks.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"
#include "cluster/controller/lookup.h"

namespace regent {
namespace {

constexpr std::string_view elect_preferred_script = "kafka-preferred-replica-election.sh";
constexpr Duration elect_default_wait = 60s;

Result<std::vector<TopicPartition>> elect_parse_partitions(std::string_view list) {
  std::set<TopicPartition> names;
  for (const std::string_view piece : split(list, ',')) {
    const std::string_view word = trim(piece);
    const std::size_t dash = word.rfind('-');
    const auto index =
        dash == std::string_view::npos ? std::nullopt : parse_integer(word.substr(dash + 1));
    if (!index || *index != static_cast<PartitionIndex>(*index)) {
      return fail(ErrorCode::invalid_usage,
                  "--partitions: '{}' is not a partition such as orders-0", printable(word));
    }
    names.insert({std::string(word.substr(0, dash)), static_cast<PartitionIndex>(*index)});
  }
  if (names.empty()) return fail(ErrorCode::invalid_usage, "--partitions names no partition");
  return std::vector(names.begin(), names.end());
}

/// Under Kafka's names an unknown partition fails by itself, and the others are elected.
Result<std::vector<TopicPartition>> elect_read_file(Context& context, const std::string& path) {
  REGENT_ASSIGN(file, read_election_file(path));
  for (const std::string& note : file.notes) context.note("{}", note);
  if (!context.is_twin()) {
    REGENT_ASSIGN(snapshot, context.snapshot());
    if (!snapshot.stale) REGENT_TRY(check_against(snapshot.metadata, file));
  }
  return std::move(file.partitions);
}

Result<std::vector<TopicPartition>> elect_named_partitions(Context& context) {
  const Arguments& args = context.args();
  if (const auto path = args.text("--path-to-json-file")) return elect_read_file(context, *path);
  std::vector<TopicPartition> names;
  if (args.has("--partitions")) {
    REGENT_ASSIGN(parsed, elect_parse_partitions(join(args.all("--partitions"), ",")));
    names = std::move(parsed);
  } else if (const auto index = args.integer("--partition")) {
    names = {{*args.text("--topic"), *index}};
  }
  if (context.is_twin() && !names.empty()) return names;
  REGENT_ASSIGN(snapshot, snapshot_of_named_topic(context));
  REGENT_TRY(require_metadata(snapshot));
  for (const TopicPartition& name : names) REGENT_TRY(find_partition(snapshot.metadata, name));
  if (!names.empty()) return names;
  snapshot.metadata.for_each_partition([&](const Topic& topic, PartitionIndex index, const auto&) {
    names.push_back({topic.name, index});
  });
  return names;
}

Status elect_check_flags(const Context& context) {
  const Arguments& args = context.args();
  if (args.has("--zookeeper")) {
    return fail(ErrorCode::invalid_usage, "--zookeeper is not supported; use --bootstrap-server");
  }
  const Arguments::Names selectors{"--topic", "--partitions", "--all-topic-partitions",
                                   "--path-to-json-file"};
  REGENT_TRY(args.needs("--partition", {"--topic"}));
  REGENT_TRY(args.needs("--reset-empty", {"--topic", "--partition"}));
  if (context.twin_name() == elect_preferred_script) return args.at_most_one_of(selectors);
  REGENT_TRY(args.exactly_one_of(selectors));
  if (!context.is_twin()) return {};
  REGENT_TRY(args.exactly_one_of({"--election-type"}));
  return args.needs("--topic", {"--partition"});
}

Result<ElectLeaders> elect_read_request(Context& context) {
  const Arguments& args = context.args();
  REGENT_TRY(elect_check_flags(context));
  ElectLeaders request{.broker = args.broker("--broker"),
                       .reset_empty = args.has("--reset-empty"),
                       .dry_run = context.dry_run()};
  const std::string usual = request.reset_empty ? "unclean" : "preferred";
  request.type = *enum_named<ElectionType>(args.text("--election-type").value_or(usual));
  if (request.type == ElectionType::preferred && (request.broker || request.reset_empty)) {
    return fail(ErrorCode::invalid_usage, "{} needs --election-type unclean",
                request.broker ? "--broker" : "--reset-empty");
  }
  if (args.has("--topic") || args.has("--partitions") || args.has("--path-to-json-file")) {
    REGENT_ASSIGN(names, elect_named_partitions(context));
    request.partitions = std::move(names);
  }
  if (request.broker) REGENT_TRY(context.require(Capability::choose_unclean_winner));
  if (request.reset_empty) REGENT_TRY(context.require(Capability::reset_empty));
  return request;
}

Json elect_document(const Elections& elections, const ElectLeaders& request, bool held) {
  Json document = Json::object();
  document["type"] = as_json(request.type);
  document["dry_run"] = !held;
  document["partitions"] = elections_json(elections, request, held);
  return document;
}

ExitCode elect_finish(Context& context, const Elections& elections, const ElectLeaders& request) {
  if (context.json()) context.print_json(elect_document(elections, request, !request.dry_run));
  context.write(request.dry_run ? election_preview(elections, request)
                                : election_lines(elections, request.type, context.is_twin(),
                                                 context.twin_name() == elect_preferred_script));
  if (elections.partitions.empty()) context.note("No partition needs an election.");
  const auto failed = std::ranges::count_if(elections.partitions, has_failed);
  if (failed == 0) return ExitCode::ok;
  context.note("{} {} be elected; regent doctor gives the ways out.", counted(failed, "partition"),
               request.dry_run ? "cannot" : "could not");
  const bool waited = context.args().has("--wait") && !request.dry_run;
  return waited && request.type == ElectionType::preferred ? ExitCode::unfinished
                                                           : ExitCode::failed;
}

Result<ExitCode> elect_uncleanly(Context& context, Backend& backend, const ElectLeaders& request) {
  REGENT_ASSIGN(priced, price_unclean_election(backend, request));
  const std::string price = price_sentence(priced, request);
  if (request.dry_run || price.empty()) return elect_finish(context, priced, request);
  context.write_note(election_preview(priced, request));
  if (const Status agreed = context.confirm(price); !agreed) {
    return context.report(agreed.error(), elect_document(priced, request, false));
  }
  REGENT_ASSIGN(held, elect_as_priced(backend, request, std::move(priced)));
  if (context.args().has("--wait")) {
    const Status led =
        wait_for_leaders(backend, held, context.timeout().value_or(elect_default_wait));
    if (!led) return context.report(led.error(), elect_document(held, request, true));
  }
  return elect_finish(context, held, request);
}

Result<ExitCode> run_elect(Context& context) {
  REGENT_ASSIGN(request, elect_read_request(context));
  if (context.twin_name() == elect_preferred_script) {
    context.print(
        "This tool is deprecated. Please use kafka-leader-election tool. Tracking issue: "
        "KAFKA-8405");
  }
  REGENT_ASSIGN(backend, context.backend());
  if (request.type == ElectionType::unclean) return elect_uncleanly(context, *backend, request);
  const Duration patience = context.timeout().value_or(elect_default_wait);
  REGENT_ASSIGN(elections, context.args().has("--wait") && !request.dry_run
                               ? elect_preferred_when_ready(*backend, request, patience)
                               : backend->ask(request));
  explain_copies_under_way(*backend, elections);
  return elect_finish(context, elections, request);
}

}  // namespace

Command elect_command() {
  return {
      .name = "elect",
      .summary = "Elect preferred leaders, or a leader for partitions that have none",
      .description =
          "A preferred election loses nothing. An unclean one acts only on partitions without a\n"
          "leader, picks the most complete surviving log, shows the loss and needs --yes. Apache\n"
          "Kafka picks the first replica that is up instead.",
      .common = {.cluster = true, .dry_run = true, .yes = true},
      .flags = {{"--election-type", FlagType::choice, "preferred|unclean",
                 "The kind of election (default preferred)"},
                {"--topic", FlagType::text, "T", "This topic: all of it, or one --partition"},
                {"--partition", FlagType::integer, "N", "With --topic: this partition"},
                {"--partitions", FlagType::text, "T-N,...",
                 "These partitions, as in orders-0,pay-3", Occurs::repeatable},
                {"--all-topic-partitions", FlagType::toggle, "", "Every partition that needs it"},
                {"--path-to-json-file", FlagType::text, "FILE",
                 "The partitions in an election file or a plan; - reads stdin"},
                {"--broker", FlagType::broker, "N", "Unclean: elect this broker, not the best log"},
                {"--reset-empty", FlagType::toggle, "",
                 "Unclean: start one partition again, empty, when every copy is gone for good"},
                {"--wait", FlagType::toggle, "",
                 "Wait, up to --timeout (default 60s), for preferred replicas to catch up, or for "
                 "new leaders to answer"},
                {"--admin.config", FlagType::text, "FILE", "Kafka's name for --command-config"}},
      .examples = {"regent elect --all-topic-partitions --wait",
                   "regent elect --election-type unclean --topic orders --partition 0 --dry-run",
                   "regent elect --reset-empty --topic orders --partition 0 --yes"},
      .twins = {{.name = "kafka-leader-election.sh"},
                {.name = std::string(elect_preferred_script),
                 .flags = {{"--zookeeper", FlagType::text, "CONNECT",
                            "Not supported; use --bootstrap-server"}}}},
      .run = run_elect};
}

}  // namespace regent
