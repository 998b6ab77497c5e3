#include "cluster/groups/group_records.h"

#include "cluster/wire/reader.h"
#include "cluster/wire/writer.h"

namespace regent {
namespace {

// A key's version says what kind of record it is.
constexpr wire::Version offset_key_version = 1;
constexpr wire::Version group_key_version = 2;

struct ValueLayout {
  wire::Version version;
  bool flexible;
};
constexpr ValueLayout offset_layout{4, true};
constexpr ValueLayout group_layout{3, false};

Bytes versioned(ValueLayout layout, const auto&... fields) {
  Bytes bytes;
  wire::Writer(bytes, layout.version, layout.flexible)(layout.version, fields...);
  return bytes;
}

Status read_versioned(ByteView bytes, ValueLayout layout, auto&... fields) {
  wire::Reader reader(bytes, layout.version, layout.flexible);
  wire::Version version = 0;
  reader(version);
  if (reader.problem().empty() && version != layout.version) {
    return fail(ErrorCode::newer_format, "a record is in format version {}, not {}", version,
                layout.version);
  }
  reader(fields...);
  if (reader.problem().empty()) return {};
  return fail(ErrorCode::corrupt, "a record cannot be read: {}", reader.problem());
}

}  // namespace

EncodedEntry encode_entry(const OffsetsTopicEntry& entry) {
  if (const auto* offset = std::get_if<OffsetEntry>(&entry)) {
    return {versioned({offset_key_version}, offset->group, offset->partition.topic,
                      offset->partition.partition),
            offset->value ? std::optional(versioned(offset_layout, *offset->value)) : std::nullopt};
  }
  const auto& group = std::get<GroupEntry>(entry);
  return {versioned({group_key_version}, group.group),
          group.value ? std::optional(versioned(group_layout, *group.value)) : std::nullopt};
}

Result<OffsetsTopicEntry> decode_entry(ByteView key, std::optional<ByteView> value) {
  if (key.starts_with(versioned({offset_key_version}))) {
    OffsetEntry entry;
    REGENT_TRY(read_versioned(key, {offset_key_version}, entry.group, entry.partition.topic,
                              entry.partition.partition));
    if (value) REGENT_TRY(read_versioned(*value, offset_layout, entry.value.emplace()));
    return OffsetsTopicEntry{std::move(entry)};
  }
  GroupEntry entry;
  REGENT_TRY(read_versioned(key, {group_key_version}, entry.group));
  if (value) REGENT_TRY(read_versioned(*value, group_layout, entry.value.emplace()));
  return OffsetsTopicEntry{std::move(entry)};
}

}  // namespace regent
