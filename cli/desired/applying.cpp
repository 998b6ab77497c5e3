// diff and apply.

#include <algorithm>

#include "admin/backend/polling.h"
#include "admin/desired_files/desired_files.h"
#include "admin/desired_files/passwords.h"
#include "admin/operations/apply.h"
#include "cli/access/acls.h"
#include "cli/desired/desired.h"
#include "cli/reassign/reassign.h"
#include "cli/reassign/throttling.h"
#include "cluster/base/json.h"
#include "cluster/sys/process_environment.h"

namespace regent {
namespace {

namespace desired_flags {
constexpr RepeatedFlag file{"--file", "PATH", "A file, a folder of them, or - for stdin"};
constexpr RepeatedFlag prune{
    "--prune", "PATTERN",
    "Remove these topics if the files lack them; or config:, user:, acl: or quota:PATTERN"};
constexpr TextFlag passwords{"--passwords", "PATH",
                             "A file of USER=PASSWORD lines, or a folder of Secrets"};
constexpr RepeatedFlag reset_password{"--reset-password", "PATTERN",
                                      "Set these users' passwords though they have one"};
constexpr TextFlag own_principal{"--own-principal", "PRINCIPAL",
                                 "Whom the cluster takes this client for, if that is not known"};
constexpr FlagSpec additional = reassign_flags::additional.with_help("Move beside other moves");
}  // namespace desired_flags

Result<CompareOptions> compare_options_of(const Arguments& args) {
  REGENT_ASSIGN(pruning, Pruning::parse(args[desired_flags::prune]));
  CompareOptions options{.pruning = std::move(pruning),
                         .own_principal = args[desired_flags::own_principal],
                         .throttle = throttle_is_auto(args) ? std::nullopt : args[paced_throttle],
                         .max_concurrent = args[reassign_flags::max_concurrent],
                         .beside_other_moves = args.has(desired_flags::additional)};
  if (options.own_principal && options.own_principal->find(':') == std::string::npos) {
    options.own_principal = principal_of_user(*options.own_principal);
  }
  for (const std::string& text : args[desired_flags::reset_password]) {
    REGENT_ASSIGN(pattern, NamePattern::parse(text));
    options.reset_passwords.push_back(std::move(pattern));
  }
  return options;
}

void note_what_is_passed_over(Context& context, const DesiredFiles& files) {
  for (const auto& [kind, names] : files.passed_over) {
    context.note("Passed over documents of kind {} in {}.", printable(kind), join_some(names, 3));
  }
  std::vector<std::string> paused(files.state.paused_users.begin(), files.state.paused_users.end());
  for (const auto& [name, topic] : files.state.topics) {
    if (topic.is_paused) paused.push_back(name);
  }
  if (paused.empty()) return;
  context.note("Left alone, as their annotations ask: {}.", printable(join_some(paused)));
}

/// Such an ACL is not refused, since an export may hold one.
void warn_of_idle_acls(Comparison& comparison) {
  std::set<std::string> said;
  for (const Difference& each : comparison.differences) {
    if (!each.acl || each.action != DifferenceAction::add) continue;
    const Status matches = check_can_match(*each.acl);
    if (matches) continue;
    const std::string& name = each.acl->name;
    const std::string cause =
        name != acl_wildcard && name.ends_with('*')
            ? fmt::format("'{}' is no pattern; drop the star, and add `patternType: prefix`",
                          printable(name))
            : matches.error().message;
    if (said.insert(cause).second) comparison.warnings.push_back(*each.source + ": " + cause);
  }
}

/// Reads and checks every file before it asks the cluster anything.
Result<DesiredPlan> make_desired_plan(Context& context) {
  const Arguments& args = context.args();
  if (!args.has(desired_flags::file)) return usage_error("--file is required");
  REGENT_ASSIGN(options, compare_options_of(args));
  const ConfigEnvironment variables = process_environment();
  REGENT_ASSIGN(files, read_desired_files(args[desired_flags::file], variables));
  REGENT_ASSIGN(passwords, find_passwords(files.state, args[desired_flags::passwords], variables));
  note_what_is_passed_over(context, files);
  REGENT_ASSIGN(backend, context.offline() ? Result<Backend*>(nullptr) : context.backend());
  REGENT_ASSIGN(snapshot, backend != nullptr ? current_snapshot(*backend, {.statuses = true})
                                             : context.snapshot());
  REGENT_ASSIGN(plan, plan_desired_state(backend, std::move(snapshot), files.state,
                                         std::move(options), passwords));
  warn_of_idle_acls(plan.comparison);
  const auto set = std::ranges::count_if(plan.comparison.differences, [](const Difference& each) {
    return each.kind == DifferenceKind::password && each.action != DifferenceAction::remove &&
           each.state != DifferenceState::needs_password;
  });
  if (set < std::ssize(passwords) && plan.comparison.faults.empty()) {
    context.note("Passwords that exist cannot be compared, and stay. --reset-password sets them.");
  }
  return std::move(plan);
}

Json plan_document(const Context& context, const DesiredPlan& plan) {
  return context.json() ? desired_plan_json(plan) : Json::object();
}

Result<ExitCode> run_diff(Context& context) {
  REGENT_ASSIGN(plan, make_desired_plan(context));
  const Comparison& comparison = plan.comparison;
  show_desired_plan(context, plan);
  const ExitCode gaps = context.report_gaps(comparison.gaps);
  if (!comparison.faults.empty()) {
    return context.report(error_of(comparison.faults), plan_document(context, plan));
  }
  context.succeed(plan_document(context, plan));
  const std::int64_t moving = comparison.count(DifferenceState::under_way);
  if (moving < std::ssize(comparison.differences)) return ExitCode::problem;
  return moving > 0 ? ExitCode::unfinished : gaps;
}

Status take_steps(Context& context, Backend& backend, Comparison& comparison) {
  const Arguments& args = context.args();
  const ApplyOptions options{.auto_throttle = throttle_is_auto(args),
                             .waits = args.has(flags::wait),
                             .timeout = context.timeout()};
  std::optional<ProgressDisplay> display;
  Instant last_note = backend.clock().now();
  std::size_t taken = 0;
  return apply_steps(
      backend, comparison, options,
      {.taken =
           [&](const ApplyStep&) {
             display.reset();
             ++taken;
             if (backend.clock().since(last_note) < 5s || taken == comparison.steps.size()) return;
             last_note = backend.clock().now();
             context.note("Step {} of {} is done.", taken, comparison.steps.size());
           },
       .following =
           [&](bool is_paced) {
             note_if_foreground(context, backend);
             display.emplace(context, is_paced);
           },
       .progressed = [&](const Progress& progress) { display->update(progress); },
       .throttled =
           [&](const ThrottleChange& change) {
             display->end_bar();
             note_throttle_change(context, change);
           },
       .released =
           [&](const ReleasedThrottles& released) {
             if (released.topics.empty()) return;
             context.note("Lifted the throttle that finished moves had left on {}.",
                          join_some(released.topics));
           }});
}

ExitCode finish_apply(Context& context, const DesiredPlan& plan, const Status& ended) {
  const Comparison& comparison = plan.comparison;
  const std::int64_t done = comparison.count(DifferenceState::done);
  const std::int64_t moving = comparison.count(DifferenceState::under_way);
  Json document = plan_document(context, plan);
  document["dry_run"] = context.dry_run();
  if (!ended) {
    const ExitCode code = context.report(ended.error(), document);
    if (done + moving == 0) return code;
    context.note("{} made, and {} not. Run the same command to go on.",
                 counted(done, "change was", "changes were"),
                 moving + comparison.count(DifferenceState::planned));
    // The other codes promise that nothing has changed.
    return is_transient(ended.error().code) ? ExitCode::unfinished : ExitCode::failed;
  }
  context.succeed(document);
  if (context.dry_run()) {
    context.note("Dry run: nothing was changed.");
    return ExitCode::ok;
  }
  if (done > 0) context.print("Made {}.", counted(done, "change"));
  if (moving > 0) {
    context.print(
        "The moves finish by themselves. Follow them with: regent reassign --list --wait {}",
        context.connection_flags());
  }
  if (const std::int64_t kept = comparison.count(DifferenceState::kept); kept > 0) {
    context.warn("{} that the files lack {} in force; only --prune removes anything",
                 counted(kept, "setting or right", "settings or rights"),
                 kept == 1 ? "is still" : "are still");
  }
  const std::int64_t waiting = comparison.count(DifferenceState::needs_password);
  if (waiting == 0) return ExitCode::ok;
  context.note("Not finished: {} missing. Run it again with {}.",
               counted(waiting, "password is", "passwords are"), waiting == 1 ? "it" : "them");
  return ExitCode::unfinished;
}

Result<ExitCode> run_apply(Context& context) {
  if (context.offline() && !context.dry_run()) return context.backend().error();
  REGENT_ASSIGN(plan, make_desired_plan(context));
  Comparison& comparison = plan.comparison;
  REGENT_ASSIGN(backend, context.offline() ? Result<Backend*>(nullptr) : context.backend());
  if (backend != nullptr) {
    REGENT_TRY(check_permissions(*backend, comparison, !context.has(flags::admin_url)));
  }
  show_desired_plan(context, plan);
  context.report_gaps(comparison.gaps);
  Status agreed = comparison.faults.empty() ? Status() : error_of(comparison.faults);
  const std::int64_t planned = comparison.count(DifferenceState::planned);
  if (agreed && planned > 0 && backend != nullptr) {
    agreed = context.confirm(fmt::format("This makes {} to cluster {}.", counted(planned, "change"),
                                         context.cluster_name(backend->identity().cluster_id)));
  }
  if (!agreed) {
    Json document = plan_document(context, plan);
    document["dry_run"] = context.dry_run();
    const ExitCode code = context.report(agreed.error(), document);
    if (!comparison.faults.empty()) context.note("Nothing was changed.");
    return code;
  }
  return finish_apply(context, plan,
                      context.dry_run() ? Status() : take_steps(context, *backend, comparison));
}

}  // namespace

Command diff_command() {
  using namespace desired_flags;
  return {
      .name = "diff",
      .summary = "Show how the cluster differs from its files, and what each change costs",
      .description =
          "It reads Strimzi's KafkaTopic and KafkaUser files, and topicctl's. It changes\n"
          "nothing, and exits with 4 if there is a difference.",
      .common = {.cluster = true, .snapshot = true},
      .flags = list_of(file, prune, passwords, reset_password, own_principal,
                       paced_throttle.with_help("Estimate the moves' time at this rate", "RATE"),
                       additional),
      .examples = {"regent diff --file cluster/",
                   "regent diff --file cluster/ --prune '.*' --output json"},
      .run = run_diff};
}

Command apply_command() {
  using namespace desired_flags;
  return {
      .name = "apply",
      .summary = "Give the cluster the topics, users, ACLs and quotas of its files",
      .description =
          "It checks everything, shows what `regent diff` shows, and asks. It removes only what\n"
          "--prune names, and never its own access. If it is interrupted, run it again.",
      .common = {.cluster = true, .snapshot = true, .dry_run = true, .yes = true},
      .flags = list_of(file, prune, passwords, reset_password, own_principal, paced_throttle,
                       reassign_flags::max_concurrent, additional,
                       flags::wait.with_help("Stay until the moves end, also where it need not")),
      .examples = {"regent apply --file cluster/",
                   "regent apply --file cluster/ --prune 'test-.*' --prune acl:billing --yes",
                   "regent apply --file orders.yaml --throttle 50MiB --yes --wait"},
      .run = run_apply};
}

}  // namespace regent
