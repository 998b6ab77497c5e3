#include <algorithm>

#include "admin/diagnose/unclean_settings.h"
#include "admin/operations/unclean_switch.h"
#include "admin/rules/rules.h"
#include "admin/snapshot/capabilities.h"
#include "admin/wording/wording.h"
#include "cli/elections/elections.h"
#include "cli/framework/checks.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

namespace unclean_flags {
constexpr Toggle all_topics{"--all-topics", "Every topic without a setting of its own"};
constexpr DurationFlag period{"--for", "DURATION", "Switch off again after this long"};
constexpr Toggle forever{"--forever", "Stay on until switched off"};
}  // namespace unclean_flags

Json unclean_document(const Snapshot& snapshot) {
  Json fallback = as_json(unclean_setting(snapshot, std::nullopt));
  fallback.erase("topic");
  return {{"default", std::move(fallback)}, {"topics", as_json(unclean_settings(snapshot))}};
}

std::string unclean_scope(const Arguments& args) {
  const auto topic = args[flags::topic];
  return topic ? "topic " + printable(*topic) : "every topic";
}

Result<ExitCode> run_unclean_status(Context& context) {
  REGENT_ASSIGN(snapshot, snapshot_of_named_topic(context));
  REGENT_TRY(require_metadata(snapshot));
  REGENT_TRY(require_known(snapshot, Withheld::topic_configs));
  context.note_if_stale(snapshot);
  if (context.json()) context.print_json(unclean_document(snapshot));
  std::vector<UncleanSetting> settings = unclean_settings(snapshot);
  if (!context.has(flags::topic)) {
    settings.insert(settings.begin(), unclean_setting(snapshot, std::nullopt));
  }
  Rows rows{{"TOPIC", "UNCLEAN", "FROM", "ENDS"}};
  for (const UncleanSetting& setting : settings) {
    std::string until = setting.enabled == true ? "never" : "-";
    if (setting.expires) until = format_local_time(*setting.expires);
    if (setting.expires && snapshot.taken_at && *setting.expires > *snapshot.taken_at) {
      const auto left =
          std::chrono::ceil<std::chrono::seconds>(*setting.expires - *snapshot.taken_at);
      until += fmt::format(" (in {})", format_duration(left));
    }
    rows.push_back({setting.topic.value_or("(default)"),
                    !setting.enabled   ? "unknown"
                    : *setting.enabled ? "on"
                                       : "off",
                    std::string(describe_source(setting)), until});
  }
  context.write(format_table(rows));
  if (std::ranges::all_of(settings, [](auto& it) { return it.enabled.has_value(); }))
    return ExitCode::ok;
  context.note(
      "Cannot tell: Kafka's controller goes by its own file unless the topic or the cluster has a "
      "setting. To give the cluster one: regent unclean off {}",
      context.connection_flags());
  return ExitCode::problem;
}

/// Refuses a stale snapshot, since the changes are worked out from it.
Result<Snapshot> fresh_snapshot(Context& context) {
  REGENT_ASSIGN(snapshot, snapshot_of_named_topic(context));
  REGENT_TRY(require_known(snapshot, Withheld::topic_configs));
  if (!snapshot.stale) return std::move(snapshot);
  return fail(ErrorCode::no_controller,
              "no controller is answering, so nothing was changed; see regent doctor");
}

/// Sends the requests, and gives the cluster as it is afterwards.
Result<Snapshot> apply_configs(Context& context, std::vector<AlterConfigs> requests) {
  REGENT_ASSIGN(backend, context.backend());
  for (AlterConfigs& request : requests) {
    request.dry_run = context.dry_run();
    REGENT_TRY(backend->ask(request));
  }
  return snapshot_of_named_topic(context);
}

void note_exempt_topics(Context& context, const Snapshot& snapshot) {
  std::vector<std::string> exempt;
  for (const UncleanSetting& setting : unclean_overrides(snapshot)) {
    if (setting.topic && !setting.is_asked_for) exempt.push_back(printable(*setting.topic));
  }
  if (exempt.empty()) return;
  context.note("It stays off where a topic's own setting says so: {}.", in_words(exempt));
}

Result<ExitCode> run_unclean_on(Context& context) {
  const Arguments& args = context.args();
  REGENT_TRY(args.exactly_one_of({flags::topic, unclean_flags::all_topics}));
  REGENT_TRY(args.exactly_one_of({unclean_flags::period, unclean_flags::forever}));
  const auto topic = args[flags::topic];
  const auto period = args[unclean_flags::period];
  if (period == 0ms) return usage_error("--for must be longer than 0");
  if (period) REGENT_TRY(context.require(Capability::timed_configs));
  REGENT_ASSIGN(snapshot, fresh_snapshot(context));
  REGENT_ASSIGN(backend, context.backend());

  const ElectLeaders election{.type = ElectionType::unclean};
  REGENT_ASSIGN(preview, preview_unclean_on(*backend, snapshot, topic));
  const std::string shown = preview.partitions.empty()
                                ? "It would elect nothing now: no partition is without a leader.\n"
                                : election_preview(preview, election);
  context.dry_run() && !context.json() ? context.write(shown) : context.write_note(shown);
  if (!topic) note_exempt_topics(context, snapshot);
  const auto document = [&](const Snapshot& seen) {
    Json made = unclean_document(seen);
    made["would_elect"] = elections_json(preview, election, false);
    return made;
  };
  const std::optional<std::string> price = loss_sentence(preview, election);
  REGENT_TRY(context.confirm(
      fmt::format("{}While it is on, a failure of the in-sync replicas loses records unasked.",
                  price ? *price + " " : ""),
      document(snapshot)));

  REGENT_ASSIGN(after, apply_configs(context, plan_unclean_on(snapshot, topic, period)));
  if (context.json()) context.print_json(document(after));
  const auto expires = unclean_setting(after, topic).expires;
  std::string until = "until it is switched off";
  if (period) until = "for " + format_duration(*period);
  if (period && expires && !context.dry_run()) until += ", until " + format_local_time(*expires);
  context.print("Unclean election {} on for {} {}.", context.dry_run() ? "would be" : "is",
                unclean_scope(args), until);
  if (rules_of(snapshot)->behaviour().automatic_unclean == AutomaticUnclean::within_minutes &&
      !preview.partitions.empty()) {
    context.note(
        "Kafka may not act on that for minutes, or until a broker comes or goes; `regent "
        "elect --election-type unclean {}` elects now, given --topic.",
        context.connection_flags());
  }
  return ExitCode::ok;
}

Result<ExitCode> run_unclean_off(Context& context) {
  const Arguments& args = context.args();
  REGENT_TRY(args.at_most_one_of({flags::topic, unclean_flags::all_topics}));
  REGENT_ASSIGN(snapshot, fresh_snapshot(context));
  const auto requests = plan_unclean_off(snapshot, args[flags::topic]);
  REGENT_ASSIGN(after, apply_configs(context, requests));
  if (context.json()) context.print_json(unclean_document(after));
  context.print("Unclean election {} off for {}.",
                requests.empty()    ? "was already"
                : context.dry_run() ? "would be"
                                    : "is",
                unclean_scope(args));
  return ExitCode::ok;
}

}  // namespace

Command unclean_command() {
  using namespace unclean_flags;
  return {
      .name = "unclean",
      .summary = "Show or switch automatic unclean election",
      .examples = {"regent unclean status", "regent unclean on --topic orders --for 10m --yes"},
      .subcommands = {
          {.name = "status",
           .summary = "Show each topic's effective setting, and where it comes from",
           .common = {.cluster = true, .snapshot = true},
           .flags = {flags::topic},
           .examples = {"regent unclean status"},
           .run = run_unclean_status},
          {.name = "on",
           .summary = "Let out-of-sync replicas take over, after showing what it would elect now",
           .common = {.cluster = true, .dry_run = true, .yes = true},
           .flags = {flags::topic, all_topics, period, forever},
           .examples = {"regent unclean on --topic orders --for 10m --yes"},
           .run = run_unclean_on},
          {.name = "off",
           .summary = "Switch it off",
           .common = {.cluster = true, .dry_run = true, .yes = true},
           .flags = {flags::topic, all_topics.with_help("Everywhere (the default)")},
           .examples = {"regent unclean off", "regent unclean off --topic orders"},
           .run = run_unclean_off}}};
}

}  // namespace regent
