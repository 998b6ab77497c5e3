#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cluster/model/counters.h"

namespace regent {

inline constexpr std::string_view exposition_media_type =
    "text/plain; version=0.0.4; charset=utf-8";

/// Writes Prometheus's text format. Samples belong to the family that was begun last.
class Exposition {
 public:
  /// A value may hold any bytes; it is made printable.
  using Labels = std::vector<std::pair<std::string_view, std::string>>;

  /// Labels that many samples share, escaped once.
  class SharedLabels {
   public:
    explicit SharedLabels(const Labels& labels);

   private:
    friend Exposition;
    std::string text_;
  };

  /// Growing a text of megabytes step by step would take twice its memory.
  void reserve(std::size_t bytes) { text_.reserve(bytes); }

  Exposition& gauge(std::string_view name, std::string_view help);
  Exposition& counter(std::string_view name, std::string_view help);
  Exposition& histogram(std::string_view name, std::string_view help);

  void add(std::int64_t value, const Labels& labels = {});
  /// Adds the label `partition` to the others, of which there must be some.
  void add(std::int64_t value, const SharedLabels& labels, PartitionIndex partition);
  void add_flag(bool value) { add(value ? 1 : 0); }
  /// Writes the duration in seconds.
  void add(std::chrono::microseconds value, const Labels& labels = {});
  void add(const LatencyHistogram& value, const Labels& labels = {});

  std::string take_text() { return std::move(text_); }

 private:
  Exposition& begin(std::string_view type, std::string_view name, std::string_view help);
  void write(std::string_view suffix, const Labels& labels, std::string_view value);

  std::string text_;
  std::string family_;
};

}  // namespace regent
