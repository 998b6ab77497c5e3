#include "tests/fuzz/folder_image.h"

namespace regent::fuzz {
namespace {

constexpr ByteView file_marker = "\n@file ";
constexpr std::size_t image_page_bytes = 4096;

void reseal_batches(Bytes& segment) {
  for (ByteView rest = segment; const auto batch = take_batch(rest);) {
    seal_batch(std::span(segment).subspan(batch->bytes().data() - segment.data(), batch->size()));
  }
}

void reseal_checkpoint(Bytes& checkpoint) {
  // A sound one of a newer version rightly stops the broker, whenever it is first read.
  constexpr std::size_t word = sizeof(std::int64_t);
  if (checkpoint.size() < 2 * word || load_big_endian<std::int64_t>(&checkpoint[word]) > 1) return;
  checkpoint.resize(checkpoint.size() - word);
  append_big_endian<std::int64_t>(checkpoint, crc32c(checkpoint));
}

Bytes stored_form(std::string_view name, Bytes contents, ChecksumRepairs repairs) {
  if (name == log_names::identity) {
    contents += fmt::format("crc32c={}\n", crc32c(contents));
    contents.resize(image_page_bytes, ' ');
    return contents + contents;
  }
  if (name == log_names::notes) contents.resize(image_page_bytes);
  if (repairs.checkpoints && name.ends_with(log_names::checkpoint)) reseal_checkpoint(contents);
  if (repairs.batches && (name.ends_with(log_names::segment) || name.ends_with(log_names::swap))) {
    reseal_batches(contents);
  }
  return contents;
}

}  // namespace

Bytes image_of(const sim::SimDisk& disk) {
  Bytes image;
  for (const std::string& path : disk.files()) {
    const std::string name = path.substr(path.rfind('/') + 1);
    Bytes contents = disk.contents(path);
    if (name == log_names::identity) contents.resize(contents.find("crc32c="));
    if (name == log_names::notes) contents.resize(contents.find_last_not_of('\0') + 1);
    if (name != log_names::reserve) image += fmt::format("{}{}\n{}", file_marker, name, contents);
  }
  return image;
}

void unpack_image(ByteView image, ChecksumRepairs repairs, Disk& disk) {
  REGENT_CHECK(ensure_directory(disk, std::string(image_folder)).ok());
  for (std::size_t at = image.find(file_marker); at != ByteView::npos;) {
    image.remove_prefix(at + file_marker.size());
    at = image.find(file_marker);
    const ByteView entry = image.substr(0, at);
    const std::string_view name = entry.substr(0, entry.find('\n'));
    if (name.empty() || name == entry || name.find('/') != ByteView::npos) continue;
    const bool at_top = name == log_names::identity || name == log_names::notes;
    std::ignore =
        write_whole_file(disk, path_in(at_top ? image_directory : image_folder, name),
                         stored_form(name, Bytes(entry.substr(name.size() + 1)), repairs));
  }
}

}  // namespace regent::fuzz
