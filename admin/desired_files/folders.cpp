#include <algorithm>
#include <filesystem>

#include "admin/desired_files/desired_files.h"
#include "cluster/base/bytes.h"
#include "cluster/base/text.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

namespace fs = std::filesystem;

/// These stop a command that was pointed at a home folder or a whole disk.
constexpr std::size_t most_folder_entries = 200'000;
constexpr std::size_t most_desired_bytes = 128 * mebibyte;

std::string real_path_of(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  return (error ? path : real).string();
}

class FolderWalk {
 public:
  std::vector<std::string> files;

  /// Links are followed, since a topic whose file was missed could be pruned.
  Status visit(const fs::path& path, bool is_named) {
    if (++entries_ > most_folder_entries) {
      return fail(ErrorCode::invalid_input, "there are more than {} files; name a smaller folder",
                  most_folder_entries);
    }
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (error && !is_named) {
      return fail(ErrorCode::invalid_input, "{} cannot be read: {}; mend or remove the link",
                  printable(path.string()), error.message());
    }
    const bool is_folder = fs::is_directory(status);
    const std::string ending = lower_case(path.extension().string());
    const bool may_be_ours =
        ending == ".yaml" || ending == ".yml" || ending == ".json" || ending == ".regent";
    if (!is_named && !is_folder && (!may_be_ours || fs::is_other(status))) return {};
    if (!seen_.insert(real_path_of(path)).second) return {};
    if (!is_folder) {
      files.push_back(path.string());
      return {};
    }
    std::vector<fs::path> children;
    for (fs::directory_iterator at(path, error); !error && at != fs::directory_iterator();
         at.increment(error)) {
      if (!at->path().filename().string().starts_with('.')) children.push_back(at->path());
    }
    if (error) {
      return fail(ErrorCode::invalid_input, "{} cannot be read: {}", printable(path.string()),
                  error.message());
    }
    std::ranges::sort(children, {}, &fs::path::native);
    for (const fs::path& child : children) REGENT_TRY(visit(child, false));
    return {};
  }

 private:
  std::set<std::string> seen_;
  std::size_t entries_ = 0;
};

}  // namespace

Result<std::vector<std::string>> list_desired_files(const std::string& path) {
  FolderWalk walk;
  REGENT_TRY(walk.visit(path, true));
  return std::move(walk.files);
}

Result<DesiredFiles> read_desired_files(const std::vector<std::string>& paths,
                                        const ConfigEnvironment& variables) {
  DesiredFiles files;
  std::size_t bytes = 0;
  std::set<std::string> seen;
  for (const std::string& given : paths) {
    REGENT_ASSIGN(names, list_desired_files(given));
    const std::pair before(files.documents, files.faults.size());
    bool overlaps = false;
    for (const std::string& path : names) {
      if (!seen.insert(real_path_of(path)).second) {
        overlaps = true;
        continue;
      }
      const Result<std::string> text = read_saved_text(path);
      if (!text) {
        files.faults.push_back({{}, text.error()});
        continue;
      }
      bytes += text->size();
      if (bytes > most_desired_bytes) {
        return fail(ErrorCode::invalid_input, "the files are larger than {} MiB together",
                    most_desired_bytes / mebibyte);
      }
      read_desired_text(files, saved_file_name(path), *text, variables);
    }
    // A pipe that failed, or a folder that was not checked out, must not look like a removal.
    if (overlaps || before != std::pair(files.documents, files.faults.size())) continue;
    files.faults.push_back(
        {{},
         fail(ErrorCode::invalid_input,
              "{} has no KafkaTopic, KafkaUser or topicctl topic; `regent export` writes some",
              saved_file_name(given))});
  }
  if (!files.faults.empty()) return error_of(std::move(files.faults));
  return files;
}

}  // namespace regent
