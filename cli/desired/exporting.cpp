#include "admin/backend/polling.h"
#include "admin/desired_files/export_folder.h"
#include "admin/desired_files/writing.h"
#include "cli/desired/desired.h"
#include "cluster/base/json.h"
#include "cluster/sys/process_environment.h"

namespace regent {
namespace {

constexpr RequiredTextFlag export_dir{"--dir", "DIR", "The folder to write to"};
constexpr TextFlag strimzi_cluster_flag{
    "--strimzi-cluster", "NAME",
    "For the label strimzi.io/cluster (default: the folder's, or my-cluster)"};

Result<ExitCode> run_cluster_export(Context& context) {
  constexpr std::size_t longest_label = 63;
  const ExportOptions options{context.args()[export_dir], context.args()[strimzi_cluster_flag],
                              context.dry_run()};
  if (const auto& label = options.strimzi_cluster;
      label && (!is_object_name(*label) || label->size() > longest_label)) {
    return usage_error("--strimzi-cluster takes up to {} lower-case letters, digits, - and .",
                       longest_label);
  }
  REGENT_ASSIGN(backend, context.offline() ? Result<Backend*>(nullptr) : context.backend());
  REGENT_ASSIGN(snapshot, backend != nullptr ? current_snapshot(*backend) : context.snapshot());
  REGENT_ASSIGN(present, read_present_state(backend, std::move(snapshot), nullptr, true));
  const ExportedState exported = exported_state(present);
  REGENT_ASSIGN(report, export_to_folder(present, exported, options, process_environment()));

  const DesiredState& state = exported.state;
  context.print(
      "{}, {}, {} and {}: {} {}, {} unchanged{}.", counted(std::ssize(state.topics), "topic"),
      counted(std::ssize(state.logins), "SCRAM login"), counted(std::ssize(state.acls), "ACL"),
      counted(std::ssize(state.quotas), "quota"), counted(std::ssize(report.written), "file"),
      options.dry_run ? "to write" : "written", report.unchanged,
      report.removed.empty() ? ""
                             : fmt::format(", {} {} ({})", report.removed.size(),
                                           options.dry_run ? "to remove" : "removed",
                                           printable(join_some(report.removed))));
  if (!state.logins.empty()) context.note("Passwords are never exported.");
  context.warn(report.warnings);
  if (!report.differing.empty()) {
    context.warn(
        "your own or edited files were kept, and differ from the cluster for {}. Delete a file to "
        "export it anew, or see: regent diff --file {} {}",
        printable(join_some(report.differing)), shell_word(printable(options.folder)),
        context.connection_flags());
  }
  const ExitCode gaps = context.report_gaps(exported.gaps);
  Json document = as_json(report);
  document["gaps"] = as_json(exported.gaps);
  document["dry_run"] = options.dry_run;
  context.succeed(document);
  return report.differing.empty() ? gaps : ExitCode::problem;
}

}  // namespace

Command export_command() {
  return {
      .name = "export",
      .summary = "Write the cluster's topics, users, ACLs and quotas as Strimzi's files",
      .description =
          "It writes no passwords. It replaces or removes only files that it wrote itself, and\n"
          "that nobody has edited since.",
      .common = {.cluster = true, .snapshot = true, .dry_run = true},
      .flags = {export_dir, strimzi_cluster_flag},
      .examples = {"regent export --dir cluster/"},
      .run = run_cluster_export};
}

}  // namespace regent
