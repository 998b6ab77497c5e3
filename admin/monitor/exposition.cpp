#include "admin/monitor/exposition.h"

#include <fmt/format.h>

#include <utility>

#include "cluster/base/text.h"

namespace regent {
namespace {

std::string in_seconds(std::chrono::microseconds span) {
  return fmt::format("{}", std::chrono::duration<double>(span).count());
}

/// Leaves the brace open.
void append_labels(std::string& out, const Exposition::Labels& labels) {
  char separator = '{';
  for (const auto& [name, text] : labels) {
    out.append(1, std::exchange(separator, ',')).append(name).append("=\"");
    for (const char letter : printable(text)) {
      if (letter == '"' || letter == '\\') out += '\\';
      out += letter;
    }
    out += '"';
  }
}

}  // namespace

Exposition::SharedLabels::SharedLabels(const Labels& labels) {
  append_labels(text_, labels);
  text_ += ",partition=\"";
}

Exposition& Exposition::gauge(std::string_view name, std::string_view help) {
  return begin("gauge", name, help);
}

Exposition& Exposition::counter(std::string_view name, std::string_view help) {
  return begin("counter", name, help);
}

Exposition& Exposition::histogram(std::string_view name, std::string_view help) {
  return begin("histogram", name, help);
}

Exposition& Exposition::begin(std::string_view type, std::string_view name, std::string_view help) {
  family_ = name;
  text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
  return *this;
}

void Exposition::add(std::int64_t value, const Labels& labels) {
  write("", labels, std::to_string(value));
}

void Exposition::add(std::int64_t value, const SharedLabels& labels, PartitionIndex partition) {
  const fmt::format_int index(partition);
  const fmt::format_int digits(value);
  text_.append(family_).append(labels.text_).append(index.data(), index.size()).append("\"} ");
  text_.append(digits.data(), digits.size()).push_back('\n');
}

void Exposition::add(std::chrono::microseconds value, const Labels& labels) {
  write("", labels, in_seconds(value));
}

void Exposition::add(const LatencyHistogram& value, const Labels& labels) {
  const auto& bounds = LatencyHistogram::bounds;
  Labels bounded = labels;
  std::string& bound = bounded.emplace_back("le", "").second;
  std::int64_t count = 0;
  for (std::size_t bucket = 0; bucket < value.counts.size(); ++bucket) {
    count += value.counts[bucket];
    bound = bucket < bounds.size() ? in_seconds(bounds[bucket]) : "+Inf";
    write("_bucket", bounded, std::to_string(count));
  }
  write("_sum", labels, in_seconds(value.sum));
  write("_count", labels, std::to_string(count));
}

void Exposition::write(std::string_view suffix, const Labels& labels, std::string_view value) {
  text_.append(family_).append(suffix);
  append_labels(text_, labels);
  text_.append(labels.empty() ? " " : "} ").append(value).append("\n");
}

}  // namespace regent
