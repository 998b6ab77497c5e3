#include "admin/input/describe_lines.h"

#include <algorithm>

#include "cluster/base/text.h"

namespace regent {
namespace {

/// TopicCommand's labels since Kafka 1.0, and the two that Confluent's adds. A label comes before
/// any other that it ends with.
constexpr std::string_view describe_labels[] = {"Topic",           "TopicId",
                                                "PartitionCount",  "ReplicationFactor",
                                                "Configs",         "MarkedForDeletion",
                                                "Partition",       "Leader",
                                                "Adding Replicas", "Removing Replicas",
                                                "Replicas",        "Isr",
                                                "LastKnownElr",    "Elr",
                                                "Offline",         "Observers"};

/// What mail, Markdown and string literals put around a line.
constexpr std::string_view decoration = " \t>|`*\"";

std::string_view undecorated(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(decoration), text.size()));
  return text.substr(0, text.find_last_not_of(decoration) + 1);
}

/// Blanks out colours and stand-ins for tabs. The length stays, so that places do.
std::string with_plain_blanks(std::string text) {
  for (const std::string_view blank : {"\u00a0", "\u200b", "\\t", "&nbsp;"}) {
    for (std::size_t at = 0; (at = text.find(blank, at)) != std::string::npos;) {
      text.replace(at, blank.size(), blank.size(), ' ');
    }
  }
  for (std::size_t at = 0; (at = text.find("\x1b[", at)) != std::string::npos;) {
    const std::size_t end =
        std::min(text.find_first_not_of("0123456789;", at + 2), text.size() - 1);
    text.replace(at, end + 1 - at, end + 1 - at, ' ');
  }
  return text;
}

struct FoundLabel {
  std::string_view name;
  std::size_t start = 0;
  std::size_t value_start = 0;
};

/// Labels are found by their colons, since some ticket systems drop tabs altogether.
std::vector<FoundLabel> labels_in(std::string_view line) {
  std::vector<FoundLabel> found;
  for (std::size_t colon = 0; (colon = line.find(':', colon)) != std::string_view::npos; ++colon) {
    const auto* label = std::ranges::find_if(describe_labels, [&](std::string_view name) {
      return line.substr(0, colon).ends_with(name);
    });
    if (label != std::end(describe_labels))
      found.push_back({*label, colon - label->size(), colon + 1});
  }
  return found;
}

class DescribeLineFinder {
 public:
  explicit DescribeLineFinder(const SourceText& source) : source_(source) {}

  Status add(std::string_view line, TextOffset at) {
    const std::vector<FoundLabel> labels = labels_in(line);
    const std::string_view front =
        undecorated(line.substr(0, labels.empty() ? line.size() : labels[0].start));
    const bool starts_anew = !labels.empty() && labels[0].name == "Topic";
    if (!front.empty() && open_ != nullptr && continues(front, starts_anew)) {
      open_->value.append(open_->value.empty() ? "" : " ").append(front);
    } else if (!front.empty()) {
      open_ = nullptr;
    }
    for (auto label = labels.begin(); label != labels.end(); ++label) {
      const auto place = static_cast<TextOffset>(at + label->start);
      if (label->name == "Topic") {
        lines_.push_back({.at = place});
      } else if (open_ == nullptr || lines_.back().fields.contains(label->name)) {
        // A sentence may mention one label. Two, or one at the start, are the rest of a line.
        if (labels.size() == 1 && !front.empty() && label->name != "LastKnownElr") break;
        return source_.error_at(place, "this belongs to no \"Topic:\" before it",
                                "The text was cut or wrapped here. Save it with > FILE instead.");
      }
      const std::size_t end = label + 1 == labels.end() ? line.size() : label[1].start;
      open_ = &lines_.back().fields[label->name];
      *open_ = {std::string(undecorated(line.substr(label->value_start, end - label->value_start))),
                place};
    }
    return {};
  }

  std::vector<DescribeLine> finish() && {
    // Prose may have a "Topic:" too.
    std::erase_if(lines_, [](const DescribeLine& line) {
      return !line.is_heading() && !line.fields.contains("Partition");
    });
    return std::move(lines_);
  }

 private:
  /// Whether text at the start of a line is the rest of the last value, wrapped.
  bool continues(std::string_view front, bool starts_anew) const {
    // A number before "Topic:" is a line number or a time.
    if (starts_anew) return false;
    if (front.find_first_not_of("0123456789, ") == std::string_view::npos) return true;
    // A heading is always followed by a partition, and a partition's line always has an ISR.
    return !lines_.back().fields.contains("Isr") && lines_.back().fields.size() > 1;
  }

  const SourceText& source_;
  std::vector<DescribeLine> lines_;
  DescribeField* open_ = nullptr;  ///< The last field, unless other text has come since.
};

}  // namespace

Result<std::vector<DescribeLine>> find_describe_lines(const SourceText& source) {
  const std::string text = with_plain_blanks(source.text);
  DescribeLineFinder finder(source);
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view line = std::string_view(text).substr(at, text.find('\n', at) - at);
    REGENT_TRY(finder.add(line, static_cast<TextOffset>(at)));
    at += line.size();
  }
  return std::move(finder).finish();
}

}  // namespace regent
