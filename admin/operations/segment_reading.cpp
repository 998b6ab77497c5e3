#include "admin/operations/segment_reading.h"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "cluster/base/text.h"
#include "cluster/records/segment_name.h"

namespace regent {
namespace {

Status read_segment_file(const std::string& path, const std::function<void(const Record&)>& visit) {
  std::error_code problem;
  const std::uintmax_t size = std::filesystem::file_size(path, problem);
  std::ifstream file;
  if (!problem) file.open(path, std::ios::binary);
  if (!file.is_open()) {
    return fail(ErrorCode::invalid_input, "cannot read {}: {}", printable(path),
                problem ? problem.message() : std::strerror(errno));
  }
  Bytes bytes;
  const auto read_up_to = [&](std::size_t length) {
    const std::size_t have = bytes.size();
    bytes.resize(length);
    return bool(file.read(bytes.data() + have, static_cast<std::streamsize>(length - have)));
  };
  for (std::uintmax_t position = 0; position < size; position += bytes.size()) {
    const auto damaged = [&](std::string_view fault) {
      return fail(ErrorCode::corrupt, "{}, byte {}: {}", printable(path), position, fault);
    };
    bytes.clear();
    const auto header = read_up_to(batch_header_bytes) ? BatchView::of_header(bytes) : std::nullopt;
    if (!header) return damaged("this is not the start of a record batch");
    if (header->size() > size - position || !read_up_to(header->size())) {
      return damaged("the batch is cut short");
    }
    const BatchView batch = *BatchView::of(bytes);
    if (!batch.checksum_matches()) return damaged("the batch fails its checksum");
    if (const Status read = for_each_record(batch, visit); !read)
      return damaged(read.error().message);
  }
  return {};
}

}  // namespace

Status read_segments(const std::string& path, const std::function<void(const Record&)>& visit) {
  std::error_code problem;
  if (!std::filesystem::is_directory(path, problem)) return read_segment_file(path, visit);
  std::vector<std::string> files;
  for (std::filesystem::directory_iterator entry(path, problem), end; !problem && entry != end;
       entry.increment(problem)) {
    if (offset_in_name(entry->path().filename().string(), ".log")) {
      files.push_back(entry->path());
    }
  }
  if (problem || files.empty()) {
    return fail(ErrorCode::invalid_input, "cannot read {}: {}", printable(path),
                problem ? problem.message() : "it holds no segment file");
  }
  std::ranges::sort(files);
  for (const std::string& file : files) REGENT_TRY(read_segment_file(file, visit));
  return {};
}

}  // namespace regent
