#include "admin/transfer/export_file.h"

#include "cluster/base/bytes.h"
#include "cluster/base/json.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

constexpr std::string_view export_magic = "regent-export";
constexpr int export_format = 1;

std::string export_checksum(std::string_view body) { return fmt::format("{:08x}", crc32c(body)); }

}  // namespace

Result<std::string> encode_export(const MetadataExport& exported) {
  std::string body = dump_json(as_json(exported)) + '\n';
  for (const auto& [key, value] : exported.contents) {
    // Regent's values are JSON on one line, and the file must survive being saved as text.
    if (value.find_first_of("\r\n") != std::string::npos) {
      return fail(ErrorCode::corrupt, "metadata key {} was not written by Regent", printable(key));
    }
    body += fmt::format("{} {}\n", key, value);
  }
  return fmt::format("{} {} {}\n", export_magic, export_format, export_checksum(body)) + body;
}

Result<MetadataExport> decode_export(std::string_view text) {
  const std::string_view first = text.substr(0, text.find('\n'));
  const std::string_view body = text.substr(std::min(text.size(), first.size() + 1));
  const std::vector<std::string_view> words = split(first, ' ');
  const auto format =
      words.size() >= 2 && words[0] == export_magic ? parse_integer(words[1]) : std::nullopt;
  if (!format) return fail(ErrorCode::invalid_input, "was not written by regent metadata export");
  if (*format > export_format) {
    return fail(ErrorCode::newer_format,
                "has format version {}, and this Regent reads up to version {}; import it with the "
                "newer Regent that wrote it",
                *format, export_format);
  }
  if (words.size() != 3 || words[2] != export_checksum(body) || !body.ends_with('\n')) {
    return fail(ErrorCode::invalid_input, "is cut short or edited: its checksum does not match");
  }

  const std::vector<std::string_view> lines = split(body.substr(0, body.size() - 1), '\n');
  const Result<Json> header = parse_json(lines.empty() ? "" : lines.front());
  Result<MetadataExport> exported = header ? json_as<MetadataExport>(*header) : header.error();
  if (!exported) {
    return fail(ErrorCode::invalid_input, "has a bad second line: {}", exported.error().message);
  }
  for (std::size_t at = 1; at < lines.size(); ++at) {
    const std::size_t space = std::min(lines[at].find(' '), lines[at].size());
    StoreWrite write{std::string(lines[at].substr(0, space)),
                     std::string(trim(lines[at].substr(space)))};
    if (const Status valid = check_writes({write}); !valid) {
      return fail(ErrorCode::invalid_input, "has a bad line {}: {}", at + 2, valid.error().message);
    }
    exported->contents[std::move(write.key)] = std::move(*write.value);
  }
  return exported;
}

}  // namespace regent
