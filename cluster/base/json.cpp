#include "cluster/base/json.h"

#include "cluster/base/text.h"

namespace regent {
namespace {

constexpr int deepest_json = 64;
constexpr std::string_view mismatch_start = "expected ";

/// Copying or printing a value recurses, and adding a key searches those before it, so both are
/// bounded before a value is built.
Status check_json_shape(std::string_view text, int most_keys) {
  std::vector<int> keys_by_level;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (in_string) {
      if (letter == '\\') ++at;
      in_string = letter != '"';
    } else if (letter == '"') {
      in_string = true;
    } else if (letter == '[' || letter == '{') {
      keys_by_level.push_back(0);
      if (std::ssize(keys_by_level) > deepest_json) {
        return fail(ErrorCode::invalid_input, "JSON is nested deeper than {}", deepest_json);
      }
    } else if (keys_by_level.empty()) {
      continue;
    } else if (letter == ']' || letter == '}') {
      keys_by_level.pop_back();
    } else if (letter == ':' && ++keys_by_level.back() > most_keys) {
      return fail(ErrorCode::invalid_input, "a JSON object has more than {} keys", most_keys);
    }
  }
  return {};
}

Result<Json> parse_bounded_json(std::string_view text, int most_keys,
                                const Json::parser_callback_t& keep = nullptr) {
  REGENT_TRY(check_json_shape(text, most_keys));
  try {
    return Json::parse(text, keep);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    return fail(ErrorCode::invalid_input, "not JSON: {}",
                printable(what.substr(what.find(' ') + 1, 200)));
  }
}

}  // namespace

Result<Json> parse_json(std::string_view text, const Json::parser_callback_t& keep) {
  return parse_bounded_json(text, std::numeric_limits<int>::max(), keep);
}

Result<Json> parse_request_json(std::string_view text) { return parse_bounded_json(text, 1000); }

std::string dump_json(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

namespace json_detail {

Error expected(std::string_view what, const Json& found) {
  const std::string shown = found.is_structured() ? fmt::format("an {}", found.type_name())
                                                  : printable(dump_json(found).substr(0, 60));
  return fail(ErrorCode::invalid_input, "{}{}, found {}", mismatch_start, what, shown);
}

Error inside(std::string_view step, const Error& error) {
  const bool has_path = !error.message.starts_with(mismatch_start);
  const std::string_view link = !has_path ? ": " : error.message.starts_with('[') ? "" : ".";
  return fail(error.code, "{}{}{}", printable(step), link, error.message);
}

Result<std::int64_t> read_integer(const Json& json, std::int64_t least, std::int64_t most) {
  if (!json.is_number_integer()) return expected("a whole number", json);
  const auto number = json.get<std::int64_t>();
  const bool wrapped = json.is_number_unsigned() && number < 0;
  if (wrapped || number < least || number > most) {
    return expected(fmt::format("a number from {} to {}", least, most), json);
  }
  return number;
}

}  // namespace json_detail
}  // namespace regent
