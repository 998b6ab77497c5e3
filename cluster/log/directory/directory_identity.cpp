#include "cluster/log/directory/directory_identity.h"

#include <map>

#include "cluster/base/text.h"
#include "cluster/log/disk/files.h"

namespace regent {
namespace {

constexpr std::int64_t identity_version = 1;
/// The file holds two copies of one page. They are overwritten in turn, so one is always whole.
constexpr std::size_t identity_page_bytes = 4096;
constexpr std::string_view checksum_key = "crc32c=";

template <class Id>
std::string format_ids(const std::vector<Id>& ids) {
  std::vector<std::string> texts;
  texts.reserve(ids.size());
  for (const Id& id : ids) texts.push_back(to_string(id));
  return join(texts, ",");
}

template <class Id>
std::vector<Id> parse_ids(std::string_view text) {
  std::vector<Id> ids;
  for (const std::string_view piece : split(text, ',')) {
    ids.push_back(Id{parse_uuid(piece).value_or(UuidBits{})});
  }
  return ids;
}

Bytes encode_identity_page(const DirectoryIdentity& identity) {
  Bytes page = fmt::format(
      "# A Regent log directory. Do not edit.\nversion={}\nbroker.id={}\ncluster.id={}\n"
      "disk.id={}\ndirectory.id={}\ndirectories={}\nstarts={}\nintact.runs={}\nmount={}\n"
      "stopped.cleanly={}\n",
      identity_version, raw(identity.broker), identity.cluster_id, to_string(identity.disk),
      to_string(identity.directory), format_ids(identity.directories), identity.starts,
      format_ids(identity.intact_runs), identity.mount_id, identity.stopped_cleanly);
  if (!identity.complete_runs.empty()) {
    page += fmt::format("complete.runs={}\n", format_ids(identity.complete_runs));
  }
  if (identity.lacks_logs) page += "lacks.logs=true\n";
  page += fmt::format("{}{}\n", checksum_key, crc32c(page));
  REGENT_CHECK(page.size() < identity_page_bytes);
  page.resize(identity_page_bytes - 1, ' ');
  return page + '\n';
}

/// Whether a broker could have written it, and so can write it again after one more start.
bool is_within_bounds(const DirectoryIdentity& identity) {
  return identity.cluster_id.size() <= DirectoryIdentity::max_cluster_id_bytes &&
         printable(identity.cluster_id) == identity.cluster_id &&
         identity.intact_runs.size() <= DirectoryIdentity::max_intact_runs &&
         identity.complete_runs.size() <= DirectoryIdentity::max_complete_runs &&
         identity.starts < INT64_MAX / 2;
}

/// None if the page is damaged.
Result<std::optional<DirectoryIdentity>> decode_identity_page(ByteView page,
                                                              const std::string& path) {
  std::map<std::string_view, std::string_view> values;
  for (const std::string_view line : split(page, '\n')) {
    const std::size_t equals = line.find('=');
    if (equals != std::string_view::npos) values[line.substr(0, equals)] = line.substr(equals + 1);
  }
  const auto number = [&](std::string_view key) { return parse_integer(values[key]).value_or(-1); };
  // Check the version before the checksum, which a newer version may compute differently.
  if (number("version") > identity_version) {
    return newer_file_format(path, number("version"), identity_version);
  }
  if (number("crc32c") != crc32c(page.substr(0, page.rfind(checksum_key)))) return {std::nullopt};
  DirectoryIdentity identity{.broker = BrokerId{static_cast<std::int32_t>(number("broker.id"))},
                             .cluster_id = std::string(values["cluster.id"]),
                             .disk = DiskId{parse_uuid(values["disk.id"]).value_or(UuidBits{})},
                             .directory = parse_uuid(values["directory.id"]).value_or(UuidBits{}),
                             .directories = parse_ids<UuidBits>(values["directories"]),
                             .starts = number("starts"),
                             .intact_runs = parse_ids<RunId>(values["intact.runs"]),
                             .mount_id = std::string(values["mount"]),
                             .stopped_cleanly = values["stopped.cleanly"] == "true",
                             .complete_runs = parse_ids<RunId>(values["complete.runs"]),
                             .lacks_logs = values["lacks.logs"] == "true"};
  if (!is_within_bounds(identity)) return {std::nullopt};
  return {std::move(identity)};
}

}  // namespace

Result<std::optional<DirectoryIdentity>> read_identity(Disk& disk, const std::string& directory) {
  const std::string path = path_in(directory, log_names::identity);
  auto bytes = read_whole_file(disk, path);
  if (failed_with(bytes, ErrorCode::not_found)) return {std::nullopt};
  if (!bytes) return bytes.error();
  bytes->resize(2 * identity_page_bytes);
  const ByteView pages = *bytes;
  REGENT_ASSIGN(first, decode_identity_page(pages.substr(0, identity_page_bytes), path));
  REGENT_ASSIGN(second, decode_identity_page(pages.substr(identity_page_bytes), path));
  if (first || second) return first ? first : second;
  return fail(ErrorCode::corrupt,
              "{} is damaged or has been edited; restore it, or empty the directory so that this "
              "broker copies its partitions again",
              printable(path));
}

Status write_identity(Disk& disk, const std::string& directory, const DirectoryIdentity& identity) {
  const std::string path = path_in(directory, log_names::identity);
  const Bytes page = encode_identity_page(identity);
  auto opened = disk.open(path, IfMissing::fail);
  if (failed_with(opened, ErrorCode::not_found)) {
    const std::string draft = path + ".new";
    REGENT_TRY(write_whole_file(disk, draft, page + page));
    REGENT_TRY(sync_file(disk, draft));
    REGENT_TRY(disk.rename(draft, path));
    return disk.sync_directory(directory);
  }
  if (!opened) return opened.error();
  File& file = **opened;
  // Readers prefer the first page. If an earlier write tore the second, or never reached it, make
  // it a good copy before the first is put at risk.
  REGENT_ASSIGN(old, read_rest(file));
  old.resize(2 * identity_page_bytes);
  const ByteView old_first = ByteView(old).substr(0, identity_page_bytes);
  REGENT_ASSIGN(old_identity, decode_identity_page(old_first, path));
  if (old_identity && !old.ends_with(old_first)) {
    REGENT_TRY(file.write_at(identity_page_bytes, old_first));
  }
  REGENT_TRY(file.sync());
  for (const std::size_t position : {std::size_t{0}, identity_page_bytes}) {
    REGENT_TRY(file.write_at(static_cast<std::int64_t>(position), page));
    REGENT_TRY(file.sync());
  }
  return {};
}

}  // namespace regent
