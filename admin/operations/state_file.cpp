#include "admin/operations/state_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "cluster/base/json.h"
#include "cluster/base/text.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

Error state_file_error(std::string_view action, const std::string& path) {
  return fail(ErrorCode::io_error, "cannot {} {}: {}; choose another place with --state", action,
              printable(path), std::generic_category().message(errno));
}

std::string version_key_of(std::string_view workflow) {
  return fmt::format("{}_state_version", workflow);
}

}  // namespace

Result<std::unique_ptr<StateFile>> StateFile::lock(const std::string& path,
                                                   std::string_view workflow) {
  // Use the canonical path, so that aliases share a lock. Any error here resurfaces in open().
  std::error_code ignored;
  const auto target =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
  const std::string real_path = target.empty() ? path : target.string();
  std::filesystem::create_directories(target.parent_path(), ignored);
  const std::string lock_path = real_path + ".lock";
  while (true) {
    Descriptor file(::open(lock_path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644));
    if (!file) return state_file_error("create", lock_path);
    if (::flock(file.number(), LOCK_EX | LOCK_NB) != 0) {
      if (errno != EWOULDBLOCK) return state_file_error("lock", lock_path);
      return fail(ErrorCode::in_use, "another {} is running with {}", workflow, printable(path));
    }
    // The last holder may have removed the file between our opening and locking it.
    struct stat status{};
    if (::fstat(file.number(), &status) != 0 || status.st_nlink > 0) {
      return std::make_unique<StateFile>(real_path, std::move(file));
    }
  }
}

StateFile::~StateFile() { ::unlink((path_ + ".lock").c_str()); }

Status StateFile::save(const Json& document) const {
  return save_file(path_, dump_json(document, 2) + "\n");
}

Status StateFile::remove() const {
  if (::unlink(path_.c_str()) != 0 && errno != ENOENT) return state_file_error("remove", path_);
  // Sync the folder: a file that came back after a power cut would mislead the next run.
  const Descriptor folder(
      ::open(std::filesystem::path(path_).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  if (!folder || ::fsync(folder.number()) != 0) return state_file_error("remove", path_);
  return {};
}

Result<std::string> state_file_path(const std::optional<std::string>& named,
                                    std::string_view workflow, std::string_view cluster_id) {
  if (named == "-") return fail(ErrorCode::invalid_usage, "--state needs a file, not stdin");
  if (named) return *named;
  if (auto path = user_state_path(workflow, cluster_id)) return *std::move(path);
  return fail(ErrorCode::invalid_usage, "HOME is not set, so name a state file with --state");
}

Json StateHeading::above(const Json& contents) const {
  Json document{{version_key_of(workflow), version}, {"cluster_id", cluster_id}};
  document.update(contents);
  return document;
}

Status StateHeading::read(const std::string& path,
                          const std::function<Status(const Json&)>& parse) const {
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) return {};
  const auto refusal = [&](std::string_view cause) {
    return fail(ErrorCode::invalid_input,
                "{} is not the state file of a {}: {}. Mend or remove it, or name another with "
                "--state",
                printable(path), workflow, cause);
  };
  if (!std::filesystem::is_regular_file(path, ignored)) return refusal("it is no regular file");
  REGENT_ASSIGN(text, read_saved_text(path));
  if (trim(text).empty()) return {};
  const Result<Json> document = parse_json(text);
  if (!document) return refusal(document.error().message);
  const std::string key = version_key_of(workflow);
  if (!document->is_object() || document->value(key, Json()) != version) {
    return refusal(fmt::format("its {} is not {}", key, version));
  }
  std::string saved_id;
  if (!read_json_key(*document, "cluster_id", saved_id) || saved_id != cluster_id) {
    return fail(ErrorCode::wrong_cluster, "{} records a {} of cluster {}, but this is {}",
                printable(path), workflow, printable(saved_id), printable(cluster_id));
  }
  const Status parsed = parse(*document);
  return parsed ? parsed : refusal(parsed.error().message);
}

}  // namespace regent
