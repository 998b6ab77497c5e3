#include "cluster/store/store_records.h"

#include "cluster/base/json.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

constexpr std::string_view commit_magic = "regent-metadata";

struct Versioned {
  int format = 0;
  REGENT_FIELDS(format)
};

std::string_view take_line(ByteView& bytes) {
  const std::string_view line = bytes.substr(0, bytes.find('\n'));
  bytes.remove_prefix(std::min(bytes.size(), line.size() + 1));
  return line;
}

Status check_store_format(std::int64_t format) {
  if (format <= store_format) return {};
  return fail(ErrorCode::newer_format,
              "it has format version {}, and this Regent ({}) reads up to version {}; run the "
              "newer Regent that wrote it",
              format, REGENT_VERSION, store_format);
}

std::string checksum_text(ByteView bytes) { return fmt::format("{:08x}", crc32c(bytes)); }

template <class T>
Result<T> decode_json(ByteView bytes) {
  const Result<Json> json = parse_json(bytes);
  Result<T> value = json ? json_as<T>(*json) : json.error();
  if (!value) return Error{ErrorCode::corrupt, value.error().message};
  return value;
}

Result<StoreWrite> take_write(ByteView& bytes) {
  const auto words = split(take_line(bytes), ' ');
  if (words.size() == 2 && words[0] == "erase") return StoreWrite{std::string(words[1])};
  const auto size = words.size() == 3 && words[0] == "put" ? parse_integer(words[2]) : std::nullopt;
  if (!size || *size <= 0 || *size >= std::ssize(bytes)) {
    return fail(ErrorCode::corrupt, "one of its writes is malformed");
  }
  StoreWrite write{std::string(words[1]), std::string(bytes.substr(0, *size))};
  bytes.remove_prefix(*size + 1);
  return write;
}

}  // namespace

Bytes encode_commit(const CommitRecord& record) {
  Bytes body = dump_json(as_json(record)) + '\n';
  for (const auto& [key, value] : record.writes) {
    body += value ? fmt::format("put {} {}\n{}\n", key, value->size(), *value)
                  : fmt::format("erase {}\n", key);
  }
  return fmt::format("{} {} {}\n", commit_magic, store_format, checksum_text(body)) + body;
}

Result<CommitRecord> decode_commit(ByteView bytes) {
  const auto words = split(take_line(bytes), ' ');
  const auto format =
      words.size() >= 2 && words[0] == commit_magic ? parse_integer(words[1]) : std::nullopt;
  if (!format || *format < 1) return fail(ErrorCode::corrupt, "it is not a Regent metadata file");
  REGENT_TRY(check_store_format(*format));
  if (words.size() != 3 || words[2] != checksum_text(bytes)) {
    return fail(ErrorCode::corrupt, "its checksum does not match");
  }
  REGENT_ASSIGN(record, decode_json<CommitRecord>(take_line(bytes)));
  while (!bytes.empty()) {
    REGENT_ASSIGN(write, take_write(bytes));
    record.writes.push_back(std::move(write));
  }
  return std::move(record);
}

template <class Node>
Bytes encode_node(const Node& node) {
  return dump_json(as_json(node));
}

template <class Node>
Result<Node> decode_node(ByteView bytes) {
  if constexpr (std::same_as<Node, MarkerNode>) {
    // Decode the format alone first, as a newer version may have changed the other fields.
    REGENT_ASSIGN(versioned, decode_json<Versioned>(bytes));
    REGENT_TRY(check_store_format(versioned.format));
  }
  return decode_json<Node>(bytes);
}

template Bytes encode_node(const MarkerNode&);
template Bytes encode_node(const GuardNode&);
template Bytes encode_node(const BrokerNode&);
template Result<MarkerNode> decode_node(ByteView);
template Result<GuardNode> decode_node(ByteView);
template Result<BrokerNode> decode_node(ByteView);

}  // namespace regent
