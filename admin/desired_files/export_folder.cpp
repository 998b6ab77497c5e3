#include "admin/desired_files/export_folder.h"

#include <filesystem>

#include "admin/desired/comparison.h"
#include "admin/desired_files/desired_files.h"
#include "admin/desired_files/writing.h"
#include "cluster/base/bytes.h"
#include "cluster/base/text.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view export_mark = "# Exported by regent from cluster ";

std::string with_export_line(std::string_view cluster_id, std::string_view body) {
  return fmt::format("{}{} ({:08x}). Once edited, it is not replaced.\n{}", export_mark,
                     printable(cluster_id), crc32c(body), body);
}

/// The cluster that a file was exported from, unless it has been edited since.
std::optional<std::string> exported_from(std::string_view text) {
  const std::size_t line_end = text.find('\n');
  if (!text.starts_with(export_mark) || line_end == std::string_view::npos) return std::nullopt;
  const std::string_view rest = text.substr(export_mark.size(), line_end - export_mark.size());
  std::string id(rest.substr(0, rest.rfind(" (")));
  if (with_export_line(id, text.substr(line_end + 1)) != text) return std::nullopt;
  return id;
}

struct FolderContents {
  std::map<std::string, std::string> exported;  ///< The text of each, by its path.
  DesiredFiles others;
  std::optional<std::string> strimzi_cluster;
};

std::optional<std::string> strimzi_cluster_of(const DesiredFiles& files) {
  const auto found = files.cluster_names.find(std::string(strimzi_cluster_label));
  return found == files.cluster_names.end() ? std::nullopt : std::optional(found->second.value);
}

/// A file that was moved or linked elsewhere has become the user's too.
bool is_where_export_writes(const fs::path& file, const fs::path& folder) {
  const fs::path place = file.lexically_relative(folder).parent_path();
  std::error_code ignored;
  return (place.empty() || place == "topics" || place == "users") && !fs::is_symlink(file, ignored);
}

Result<FolderContents> read_export_folder(const fs::path& folder, const std::string& cluster_id,
                                          const ConfigEnvironment& variables) {
  FolderContents contents;
  std::error_code ignored;
  if (!fs::exists(folder, ignored)) return contents;
  if (!fs::is_directory(folder, ignored)) {
    return fail(ErrorCode::invalid_usage, "{} is not a folder", printable(folder.string()));
  }
  REGENT_ASSIGN(paths, list_desired_files(folder.string()));
  for (const std::string& path : paths) {
    const Result<std::string> text = read_saved_text(path);
    if (!text) {
      contents.others.faults.push_back({{}, text.error()});
      continue;
    }
    const auto source = exported_from(*text);
    if (source && *source != printable(cluster_id)) {
      return fail(ErrorCode::wrong_cluster,
                  "{} was exported from cluster {}, and this is {}. Nothing was written; choose "
                  "another --dir",
                  printable(path), printable(*source), printable(cluster_id));
    }
    if (!source || !is_where_export_writes(path, folder)) {
      read_desired_text(contents.others, path, *text, variables);
      continue;
    }
    contents.exported[path] = *text;
    if (contents.strimzi_cluster) continue;
    DesiredFiles one;
    read_desired_text(one, path, *text, variables);
    contents.strimzi_cluster = strimzi_cluster_of(one);
  }
  if (auto label = strimzi_cluster_of(contents.others)) contents.strimzi_cluster = std::move(label);
  return contents;
}

/// `wanted`, or a numbered name beside it if the user has a file there.
std::string free_path(const fs::path& wanted, const FolderContents& contents,
                      const std::map<std::string, std::string>& taken) {
  for (int number = 1;; ++number) {
    fs::path path = wanted;
    if (number > 1) {
      path.replace_filename(
          fmt::format("{}_{}{}", wanted.stem().string(), number, wanted.extension().string()));
    }
    std::error_code ignored;
    if (!taken.contains(path.string()) && (contents.exported.contains(path.string()) ||
                                           !fs::exists(fs::symlink_status(path, ignored)))) {
      return path.string();
    }
  }
}

/// Compares the folder, as it is after the export, with the cluster.
std::vector<std::string> differing_in(DesiredFiles files,
                                      const std::map<std::string, std::string>& texts,
                                      const PresentState& present) {
  if (files.documents == 0) return {};
  for (const auto& [path, text] : texts) read_desired_text(files, path, text, {});
  std::set<std::string> names;
  for (const Difference& each : compare(files.state, present, {}).differences) {
    if (each.state != DifferenceState::under_way) names.insert(each.name);
  }
  return {names.begin(), names.end()};
}

Status write_exported(const std::string& path, const std::string& text) {
  std::error_code error;
  fs::create_directories(fs::path(path).parent_path(), error);
  if (!error) return save_file(path, text);
  return fail(ErrorCode::io_error, "cannot write {}: {}", printable(path), error.message());
}

}  // namespace

Result<ExportReport> export_to_folder(const PresentState& present, const ExportedState& exported,
                                      const ExportOptions& options,
                                      const ConfigEnvironment& variables) {
  const fs::path folder(options.folder);
  const std::string& cluster_id = present.snapshot.metadata.cluster.id;
  REGENT_ASSIGN(contents, read_export_folder(folder, cluster_id, variables));
  if (!contents.others.faults.empty()) {
    return fail(ErrorCode::invalid_input,
                "nothing was written, because it is not clear what the folder's files describe: {}",
                error_of(contents.others.faults).message);
  }
  std::map<std::string, std::string> bodies = desired_texts(
      exported.state, contents.others.state,
      options.strimzi_cluster.value_or(contents.strimzi_cluster.value_or("my-cluster")));
  if (bodies.empty() && contents.others.documents == 0 && exported.gaps.empty()) {
    bodies["empty.yaml"] = "apiVersion: v1\nkind: List\nitems: []\n";
  }
  std::map<std::string, std::string> texts;
  for (const auto& [name, body] : bodies) {
    const std::string path = free_path(folder / name, contents, texts);
    texts[path] = with_export_line(cluster_id, body);
  }

  ExportReport report{.warnings = exported.warnings};
  const auto is_of_topic = [](const std::string& text) {
    return text.find("\nkind: KafkaTopic\n") != std::string::npos;
  };
  std::vector<std::string> stale;
  for (const auto& [path, text] : texts) {
    const auto old = contents.exported.find(path);
    if (old != contents.exported.end() && old->second == text) {
      ++report.unchanged;
    } else if (old != contents.exported.end() && !is_of_topic(text) && !exported.has_all_access) {
      // It would lose the part that could not be read.
      stale.push_back(path);
    } else {
      if (!options.dry_run) REGENT_TRY(write_exported(path, text));
      report.written.push_back(path);
    }
  }
  for (const auto& [path, text] : contents.exported) {
    if (texts.contains(path)) continue;
    if (!(is_of_topic(text) ? exported.has_all_topics : exported.has_all_access)) {
      stale.push_back(path);
      continue;
    }
    std::error_code error;
    if (!options.dry_run) fs::remove(path, error);
    if (error) {
      return fail(ErrorCode::io_error, "cannot remove {}: {}", printable(path), error.message());
    }
    report.removed.push_back(path);
  }
  if (!stale.empty()) {
    report.warnings.push_back("these were kept, and may be out of date: " +
                              printable(join_some(stale)));
  }
  report.differing = differing_in(std::move(contents.others), texts, present);
  return report;
}

}  // namespace regent
