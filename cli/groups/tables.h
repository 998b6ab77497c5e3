#pragma once

// The tables of kafka-consumer-groups.sh, with the same spacing: scripts cut them by column.

#include "admin/records/group_lag.h"
#include "cli/framework/context.h"

namespace regent {

struct KafkaColumn {
  std::string heading;
  std::size_t width = 0;  ///< A longer cell pushes the rest of its row along,
  bool grows = false;     ///< unless the column grows to fit it.
  bool shown = true;
};

/// Cells are made printable. Every line ends in `line_end`. For a person at a terminal, the columns
/// are only as wide as their cells.
std::string kafka_table(const Context& context, std::vector<KafkaColumn> columns, Rows rows,
                        std::string_view line_end = "\n");

std::string lag_table(const Context& context, const ConsumerGroup& group, const GroupLag& lag,
                      bool verbose, bool with_time);
std::string members_table(const Context& context, const ConsumerGroup& group, bool verbose);
std::string state_table(const Context& context, const ConsumerGroup& group, bool verbose);

/// The number, or a dash if there is none.
template <class Number>
std::string number_or_dash(const std::optional<Number>& number) {
  return number ? fmt::format("{}", *number) : "-";
}

}  // namespace regent
