#include "admin/input/entry_reader.h"

#include <algorithm>
#include <array>
#include <limits>

#include "cluster/base/text.h"

namespace regent {
namespace {

/// "logDirs", "LOG-DIRS" and "log_dirs" all give "logdirs".
std::string folded_key(std::string_view key) {
  std::string folded = lower_case(trim_unicode(key));
  std::erase_if(folded,
                [](char letter) { return letter == '_' || letter == '-' || letter == ' '; });
  return folded;
}

std::optional<LooseValue> member_named(LooseValue object, std::string_view key) {
  if (object.kind() != LooseKind::object) return std::nullopt;
  const std::vector<LooseValue> parts = object.children();
  for (std::size_t index = 0; index < parts.size(); index += 2) {
    if (folded_key(parts[index].text()) == folded_key(key)) return parts[index + 1];
  }
  return std::nullopt;
}

bool is_lone_entry(const FoundDocument& document) {
  return member_named(document.root, "topic") && !member_named(document.root, "partitions") &&
         !member_named(document.root, "topics");
}

std::string unknown_key_note(std::string_view key, std::span<const std::string_view> known) {
  const auto meant = nearest(key, {known.begin(), known.end()});
  return fmt::format("ignored the unknown key {}{}", in_quotes(key),
                     meant ? fmt::format(", which looks like \"{}\"", *meant) : "");
}

}  // namespace

Result<std::vector<LooseValue>> EntryReader::entries() {
  REGENT_ASSIGN(found, find_documents(source_, json_, repairs_));
  if (found.documents.empty()) {
    const bool empty = trim_unicode(source_.text).empty();
    return source_.error_at(0, empty ? "the file is empty" : "the file holds no JSON", example());
  }
  if (!std::ranges::all_of(found.documents, is_lone_entry)) {
    REGENT_ASSIGN(chosen, choose_document(source_, found, repairs_));
    REGENT_ASSIGN(document, proposed_half(chosen));
    return entries_of(document);
  }
  if (trim(found.text_after).starts_with(',')) {
    return Scanner(source_, repairs_).cut_short("a list of entries");
  }
  std::vector<LooseValue> entries;
  entries.reserve(found.documents.size());
  for (const FoundDocument& document : found.documents) entries.push_back(document.root);
  list_at_ = entries.front().at();
  repairs_.note(list_at_, fmt::format("read bare entries as the \"{}\" list", shape_.list_key));
  return entries;
}

/// Looks inside what `regent reassign --output json` prints.
Result<LooseValue> EntryReader::proposed_half(LooseValue document) {
  if (member_named(document, shape_.list_key)) return document;
  if (const auto error = member_named(document, "error")) {
    return source_.error_at(error->at(),
                            fmt::format("this is an error report, not {}", shape_.name),
                            "The command that wrote this file failed.");
  }
  const auto proposed = member_named(document, "proposed");
  if (!proposed) return document;
  if (const auto job = member_named(document, "job_id"); job && !job->is_null()) {
    return source_.error_at(
        job->at(), "this report of a started job holds both its plan and its rollback plan",
        "Pick one with `jq .proposed` or `jq .current`, or undo the job with --rollback.");
  }
  repairs_.note(proposed->at(), "took the proposed plan from the output of --generate");
  return *proposed;
}

Result<std::vector<LooseValue>> EntryReader::entries_of(LooseValue document) {
  list_at_ = document.at();
  if (document.kind() == LooseKind::array) {
    repairs_.note(list_at_, fmt::format("read a bare list as the \"{}\" list", shape_.list_key));
    return document.children();
  }
  const bool wants_topics = shape_.list_key == "topics";
  const std::string_view other_key = wants_topics ? "partitions" : "topics";
  if (!member_named(document, shape_.list_key) && member_named(document, other_key)) {
    return source_.error_at(
        list_at_, fmt::format("this file lists {}, so it is not {}", other_key, shape_.name),
        wants_topics ? "A plan goes to --execute --reassignment-json-file. " + example()
                     : "A topics file goes to --generate --topics-to-move-json-file. " + example());
  }
  const std::array<std::string_view, 2> keys = {shape_.list_key, "version"};
  REGENT_ASSIGN(values, members(document, keys, 1));
  if (const auto& version = values[1]) {
    REGENT_ASSIGN(stated, number(*version, "a version"));
    if (stated != 1) {
      return source_.error_at(version->at(), fmt::format("version {} is not supported", stated),
                              "The only version of this format is 1.");
    }
  }
  const LooseValue list = *values[0];
  list_at_ = list.at();
  if (list.kind() == LooseKind::array) return list.children();
  // PowerShell's ConvertTo-Json writes a one-element list as a bare object.
  if (list.kind() != LooseKind::object) return expected("a list", list);
  repairs_.note(list_at_, "read a single value as a list of one");
  return std::vector{list};
}

Result<KnownValues> EntryReader::members(LooseValue object, std::span<const std::string_view> keys,
                                         std::size_t required) {
  if (object.kind() != LooseKind::object) return expected("an object", object);
  KnownValues values(keys.size());
  const std::vector<LooseValue> parts = object.children();
  for (std::size_t index = 0; index < parts.size(); index += 2) {
    const LooseValue key = parts[index];
    auto known = std::ranges::find(keys, key.text());
    if (known == keys.end()) {
      known = std::ranges::find(keys, folded_key(key.text()), folded_key);
      repairs_.note(key.at(), known == keys.end() ? unknown_key_note(key.text(), keys)
                                                  : fmt::format("read {} as \"{}\"",
                                                                in_quotes(key.text()), *known));
      if (known == keys.end()) continue;
    }
    std::optional<LooseValue>& value = values[known - keys.begin()];
    if (value) {
      return source_.error_at(key.at(), fmt::format("\"{}\" is given twice in one object", *known),
                              "Remove one, or add the \"}, {\" that is missing between entries.");
    }
    if (known - keys.begin() < std::ptrdiff_t(required) || !parts[index + 1].is_null()) {
      value = parts[index + 1];
    }
  }
  for (std::size_t index = 0; index < required; ++index) {
    if (!values[index]) return missing_key(object, keys[index]);
  }
  return values;
}

Error EntryReader::missing_key(LooseValue object, std::string_view key) const {
  const std::vector<LooseValue> parts = object.children();
  for (std::size_t index = 0; index < parts.size(); index += 2) {
    const std::string_view written = parts[index].text();
    if (!nearest(written, {std::string(key)}) && !lower_case(written).starts_with(key)) continue;
    return source_.error_at(parts[index].at(), fmt::format("unknown key {}", in_quotes(written)),
                            fmt::format("Did you mean \"{}\"?", key));
  }
  return source_.error_at(object.at(), fmt::format("this object has no \"{}\"", key), example());
}

Result<std::string> EntryReader::topic_name(LooseValue value) {
  if (!value.is_scalar() || value.is_null()) return expected("a topic name", value);
  const std::string_view name = trim_unicode(value.text());
  if (name.empty()) return expected("a topic name", value);
  if (value.kind() == LooseKind::word) repairs_.note(value.at(), "read a name without quotes");
  if (name != value.text()) repairs_.note(value.at(), "ignored blanks around a topic name");
  return std::string(name);
}

Result<std::int32_t> EntryReader::number(LooseValue value, std::string_view what) {
  if (!value.is_scalar() || value.is_null()) return expected(what, value);
  if (value.kind() == LooseKind::string) repairs_.note(value.at(), "read a string as a number");
  return number_in(value.text(), value.at(), what);
}

Result<std::int32_t> EntryReader::number_in(std::string_view text, TextOffset at,
                                            std::string_view what) {
  constexpr std::int32_t most = std::numeric_limits<std::int32_t>::max();
  std::optional<std::int64_t> whole = parse_integer(text);
  if (!whole) {
    std::string_view digits = trim_unicode(text);
    const std::size_t point = digits.find('.');
    if (point != std::string_view::npos && digits.ends_with('0') &&
        digits.find_first_not_of('0', point + 1) == std::string_view::npos) {
      repairs_.note(at, "read a number such as 1.0 as a whole one");
      digits = digits.substr(0, point);
    }
    whole = parse_integer(digits);
  }
  if (whole && *whole >= 0 && *whole <= most) return static_cast<std::int32_t>(*whole);
  return source_.error_at(at, fmt::format("expected {}, not {}", what, in_quotes(text)),
                          fmt::format("It must be a whole number from 0 to {}.", most));
}

Error EntryReader::expected(std::string_view what, LooseValue found) const {
  return source_.error_at(found.at(), fmt::format("expected {}, not {}", what, found.description()),
                          example());
}

std::string EntryReader::example() const {
  return fmt::format("The form of {} is {}", shape_.name, shape_.example);
}

}  // namespace regent
