#pragma once

#include <optional>
#include <span>

#include "admin/input/documents.h"

namespace regent {

/// What tells one kind of file from another.
struct FileShape {
  std::string_view name;      ///< "a plan"
  std::string_view list_key;  ///< "partitions"
  std::string_view example;
};

/// The values of an object's known keys, in the order in which they were asked for.
using KnownValues = std::vector<std::optional<LooseValue>>;

/// Reads the parts that the JSON input files share: a list of entries, and their names
/// and numbers. Values are valid for as long as the reader is.
class EntryReader {
 public:
  EntryReader(const SourceText& source, FileShape shape) : source_(source), shape_(shape) {}

  /// The file's entries: a list under `list_key`, a bare list, or consecutive documents.
  Result<std::vector<LooseValue>> entries();
  /// Where that list starts.
  TextOffset list_at() const { return list_at_; }

  /// The first `required` of `keys` must be there. Keys match whatever their case, null counts as
  /// absent, and other keys are ignored with a note.
  Result<KnownValues> members(LooseValue object, std::span<const std::string_view> keys,
                              std::size_t required);
  Result<std::string> topic_name(LooseValue value);
  /// Reads an integer from 0 to 2^31-1. `what` names it in errors, as in "a broker id".
  Result<std::int32_t> number(LooseValue value, std::string_view what);
  Result<std::int32_t> number_in(std::string_view text, TextOffset at, std::string_view what);

  Repairs& repairs() { return repairs_; }
  const SourceText& source() const { return source_; }
  Error expected(std::string_view what, LooseValue found) const;

 private:
  Result<std::vector<LooseValue>> entries_of(LooseValue document);
  Result<LooseValue> proposed_half(LooseValue document);
  Error missing_key(LooseValue object, std::string_view key) const;
  std::string example() const;

  const SourceText& source_;
  FileShape shape_;
  Repairs repairs_;
  LooseJson json_;
  TextOffset list_at_ = 0;
};

}  // namespace regent
