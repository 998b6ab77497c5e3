#include "cli/framework/context.h"

#include <unistd.h>

#include <array>
#include <cstdio>
#include <utility>

#include "admin/input/snapshot_file.h"
#include "admin/rules/rules.h"
#include "admin/snapshot/capabilities.h"
#include "admin/snapshot/views.h"
#include "cli/framework/connection.h"
#include "cli/framework/named_clusters.h"
#include "cluster/base/json.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

std::string bootstrap_flag(const std::vector<Endpoint>& servers) {
  const auto addresses = texts_of(servers, [](auto& it) { return printable(to_string(it)); });
  return servers.empty() ? "" : "--bootstrap-server " + shell_word(join(addresses, ","));
}

/// Messages may hold a server's or a file's text; only their own line breaks are kept.
std::string printable_lines(std::string_view text) {
  return join(texts_of(split(text, '\n'), printable), "\n");
}

/// Says which context a failure to connect belongs to, since the user may not have typed it.
Error in_context(const Error& error, const std::optional<NamedCluster>& named) {
  if (!named) return error;
  return fail(error.code, "context {}: {}{}", named->name, error.message,
              error.code == ErrorCode::wrong_cluster
                  ? ". If the cluster was replaced on purpose, add the context again with --force"
                  : "");
}

bool user_says_yes() {
  std::array<char, 64> line{};
  if (std::fgets(line.data(), line.size(), stdin) == nullptr) return false;
  const std::string answer = lower_case(trim(line.data()));
  return answer == "y" || answer == "yes";
}

}  // namespace

Context::Context(Arguments arguments, const StandIn* stand_in)
    : arguments_(std::move(arguments)), stand_in_(stand_in) {}

Result<Backend*> Context::backend() {
  if (offline()) {
    return usage_error("this needs a live cluster: --snapshot is only for reading and planning");
  }
  if (backend_ == nullptr) {
    REGENT_ASSIGN(options, connection());
    Result<std::unique_ptr<Backend>> connected = connect_to_cluster(options);
    if (!connected) return in_context(connected.error(), arguments_.named_cluster());
    REGENT_TRY(check_sources_agree(arguments_, options, (*connected)->identity().cluster_id));
    adopt(*std::move(connected));
  }
  return backend_.get();
}

Result<ConnectOptions> Context::connection() {
  REGENT_TRY(settle_named_cluster(arguments_));
  Result<ConnectOptions> options = connect_options(arguments_);
  if (!options) return in_context(options.error(), arguments_.named_cluster());
  if (connect_limit_ && !timeout()) options->connect_timeout = *connect_limit_;
  options->read_only = dry_run();
  options->warn = [this](std::string_view message) { warn(message); };
  options->before_change = [this](std::string_view cluster_id) { announce_cluster(cluster_id); };
  return options;
}

Backend* Context::adopt(std::unique_ptr<Backend> connected) {
  backend_ = std::move(connected);
  const auto warning = warning_of_overridden_context(arguments_, backend_->identity().cluster_id);
  if (warning) warn(*warning);
  return backend_.get();
}

std::string Context::cluster_name(std::string_view cluster_id) const {
  const std::optional<NamedCluster>& named = arguments_.named_cluster();
  return named ? fmt::format("{} ({})", named->name, printable(cluster_id)) : printable(cluster_id);
}

void Context::announce_cluster(std::string_view cluster_id) {
  if (cluster_id.empty() || std::exchange(announced_, true)) return;
  note("Acting on cluster {}.",
       paint(screen_of(STDERR_FILENO), Tone::heading, cluster_name(cluster_id)));
}

Result<const Snapshot*> Context::saved_snapshot() {
  if (!saved_) {
    const std::string path = *arguments_[flags::snapshot];
    REGENT_ASSIGN(source, read_source_text(path));
    REGENT_ASSIGN(read, parse_snapshot_file(source));
    // $REGENT_CLUSTER_ID keeps a script from reaching other clusters, not from reading their files.
    const auto expected = arguments_[flags::expect_cluster_id];
    const std::string& id = read.metadata.cluster.id;
    // A file without an id is taken to be of the context that was given with it.
    if (expected && *expected != id && !(id.empty() && arguments_.named_cluster())) {
      return fail(ErrorCode::wrong_cluster, "{} is a snapshot of {}, not of cluster {}",
                  saved_file_name(path),
                  id.empty() ? "no named cluster" : "cluster " + printable(id),
                  printable(*expected));
    }
    if (const auto caveat = rules_of(read)->caveat()) warn(*caveat);
    saved_ = std::move(read);
  }
  return &*saved_;
}

Result<Snapshot> Context::snapshot(const SnapshotRequest& request) {
  if (offline()) {
    REGENT_ASSIGN(saved, saved_snapshot());
    return request.topic ? narrowed_to(*saved, *request.topic) : *saved;
  }
  REGENT_ASSIGN(cluster, backend());
  return cluster->snapshot(request);
}

Status Context::require(Capability capability) {
  if (offline()) {
    REGENT_ASSIGN(saved, saved_snapshot());
    return saved->capabilities.contains(capability) ? Status() : lacking(capability);
  }
  REGENT_ASSIGN(cluster, backend());
  return cluster->can(capability) ? Status() : lacking(capability);
}

std::string Context::connection_flags() const {
  const auto file = arguments_[flags::command_config];
  const std::string login = file ? " --command-config " + shell_word(printable(*file)) : "";
  if (const auto& named = arguments_.named_cluster()) return "--context " + named->name + login;
  if (offline()) {
    if (!saved_) return {};
    std::vector<Endpoint> servers;
    for (const auto& [id, broker] : saved_->metadata.brokers) {
      if (broker.is_up() && broker.endpoint.port != 0) servers.push_back(broker.endpoint);
    }
    const auto name = context_name_for(saved_->metadata.cluster.id, servers);
    return name ? "--context " + *name : bootstrap_flag(servers);
  }
  const Result<ConnectOptions> options = connect_options(arguments_);
  if (!options) return {};
  const std::string words =
      options->admin_urls.empty()
          ? bootstrap_flag(options->bootstrap_servers)
          : "--admin-url " + shell_word(printable(join(options->admin_urls, ",")));
  return words + login;
}

bool Context::json() const { return arguments_[flags::output] == OutputFormat::json; }

void Context::print_json(const Json& document) {
  write(dump_json(document, stdout_is_terminal() ? 2 : -1) + '\n', true);
  printed_json_ = true;
}

ExitCode Context::succeed(const Json& document) {
  if (json()) print_json(document);
  return ExitCode::ok;
}

void Context::write(std::string_view text, bool always) {
  if (!always && json()) return;
  const std::optional<Screen> terminal = always ? std::nullopt : screen();
  const std::string laid_out = terminal ? lay_out(text, *terminal) : "";
  if (terminal) text = laid_out;
  std::fwrite(text.data(), 1, text.size(), stdout);
  // A command may print and then wait for an hour; whoever reads its log should see the line.
  std::fflush(stdout);
}

std::optional<Screen> Context::screen() const {
  return stand_in_ != nullptr || json() ? std::nullopt : screen_of(STDOUT_FILENO);
}

void Context::write_note(std::string_view text) {
  if (text.empty()) return;
  if (bar_is_open_ && text.front() != '\r' && text.front() != '\n') std::fputc('\n', stderr);
  bar_is_open_ = text.front() == '\r' && text.back() != '\n';
  const std::optional<Screen> terminal = screen_of(STDERR_FILENO);
  const std::string laid_out = terminal ? lay_out(text, *terminal) : "";
  if (terminal) text = laid_out;
  std::fwrite(text.data(), 1, text.size(), stderr);
}

void Context::warn(std::string_view message) { note("Warning: {}", printable_lines(message)); }

void Context::warn(const std::vector<std::string>& messages) {
  for (const std::string& message : messages) warn(message);
}

void Context::note_if_stale(const Snapshot& snapshot) {
  if (!snapshot.stale) return;
  warn("no controller {}, so this is what {} last heard; see regent doctor",
       offline() ? "was answering" : "is answering",
       snapshot.answered_by ? fmt::format("broker {}", *snapshot.answered_by) : "one broker");
}

bool Context::stdout_is_terminal() { return ::isatty(STDOUT_FILENO) == 1; }
bool Context::stderr_is_terminal() { return screen_of(STDERR_FILENO).value_or(Screen()).redraws; }

ExitCode Context::report(const Error& error, const Json& document) {
  if (json() && !printed_json_) {
    Json failure = document;
    failure["error"] = as_json(error);
    print_json(failure);
  }
  const bool as_script = stand_in_ != nullptr && error.code != ErrorCode::invalid_usage;
  const std::string line = fmt::format(
      "{}{}\n", as_script ? stand_in_->error_prefix : "Error: ", printable_lines(error.message));
  if (as_script && stand_in_->errors_to_stdout && !json()) {
    write(line);
  } else {
    write_note(line);
  }
  return exit_code_for(error.code);
}

ExitCode Context::report(const Error& error) {
  return report(error, refused_ ? *refused_ : Json::object());
}

ExitCode Context::report_gaps(const std::vector<Error>& gaps) {
  for (const Error& gap : gaps) warn("the answer is incomplete: " + gap.message);
  return gaps.empty() ? ExitCode::ok : ExitCode::problem;
}

bool Context::needs_confirmation() const { return stand_in_ == nullptr && !agreed_ && !dry_run(); }

Status Context::confirm(std::string_view action) {
  if (agreed_ || dry_run()) return {};
  if (stand_in_ != nullptr) return guard({ErrorCode::confirmation_required, std::string(action)});
  if (::isatty(STDIN_FILENO) != 1) {
    return fail(ErrorCode::confirmation_required, "{} Nothing was changed; add --yes to go ahead.",
                action);
  }
  if (backend_ != nullptr) announce_cluster(backend_->identity().cluster_id);
  write_note(fmt::format("{} Go ahead? [y/N] ", printable_lines(action)));
  if (user_says_yes()) return {};
  return fail(ErrorCode::confirmation_required, "not confirmed; nothing was changed");
}

Status Context::confirm(std::string_view action, const Json& document) {
  Status agreed = confirm(action);
  if (!agreed) refused_ = std::make_shared<Json>(document);
  return agreed;
}

Status Context::guard(Error refusal) {
  if (stand_in_ == nullptr) return refusal;
  warn(refusal.message);
  return {};
}

}  // namespace regent
