#include "cli/reassign/load_views.h"

#include <algorithm>
#include <charconv>

#include "cli/framework/units.h"
#include "cli/reassign/reassign.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

/// A bare 0.09 could mean 9% or 0.09%, so a number below 1 needs its percent sign.
Result<double> parse_band(std::string_view given) {
  std::string_view text = trim(given);
  const bool has_sign = text.ends_with('%');
  if (has_sign) text = trim(text.substr(0, text.size() - 1));
  double percent = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), percent);
  if (error == std::errc() && end == text.data() + text.size() && percent >= (has_sign ? 0.1 : 1) &&
      percent <= 100) {
    return percent / 100;
  }
  return usage_error("--band takes a percentage from 0.1% to 100%, as in 9%, not '{}'",
                     printable(given));
}

std::string measure_table(const LoadReport& report) {
  const auto describe = [](const Deviation& furthest) {
    if (furthest.distance == 0) return std::string("even");
    return fmt::format("{:+.1f}% (broker {})", 100 * furthest.distance, furthest.broker);
  };
  Rows rows{{"FURTHEST FROM ITS SHARE", "BEFORE", "AFTER", ""}};
  for (const MeasureReport& line : report.measures) {
    std::vector<std::string> remarks;
    if (!line.within_band) {
      remarks.emplace_back("outside the band");
    } else if (std::abs(line.after.distance) > report.band) {
      remarks.emplace_back("too small a difference to matter");
    }
    if (std::ranges::count(report.too_hot, line.measure, &HotPartition::measure) > 0) {
      remarks.emplace_back("apart from what is too hot to fit");
    }
    rows.push_back({std::string(measure_in_words(line.measure)), describe(line.before),
                    describe(line.after), join(remarks, ", ")});
  }
  return format_table(rows, "  ");
}

std::string load_table(const PlanSummary& summary) {
  Rows rows{{"BROKER", "REPLICAS", "LEADERS", "SIZE", "IN", "OUT"}};
  const bool racks = std::ranges::any_of(summary.brokers, [](auto& each) { return !!each.rack; });
  if (racks) rows[0].insert(rows[0].begin() + 1, "RACK");
  for (const BrokerChange& broker : summary.brokers) {
    const auto cell = [&](LoadMeasure measure, auto BrokerLoad::* field) {
      const auto words = [&](std::optional<std::int64_t> amount) {
        return amount ? amount_in_words(measure, *amount) : "unknown";
      };
      return before_and_after(words(broker.before.*field), words(broker.after.*field));
    };
    std::vector<std::string> row{fmt::format("{}", broker.id),
                                 cell(LoadMeasure::replicas, &BrokerLoad::replicas),
                                 cell(LoadMeasure::leaders, &BrokerLoad::leaders),
                                 cell(LoadMeasure::disk, &BrokerLoad::bytes),
                                 cell(LoadMeasure::bytes_in, &BrokerLoad::bytes_in_per_second),
                                 cell(LoadMeasure::bytes_out, &BrokerLoad::bytes_out_per_second)};
    if (racks) row.insert(row.begin() + 1, broker.rack.value_or("-"));
    rows.push_back(std::move(row));
  }
  return format_table(rows, "  ");
}

std::string describe_band(const Plan& plan) {
  const LoadReport& report = *plan.load;
  const std::string band =
      fmt::format("within {:g}% of its share{}", 100 * report.band,
                  report.by_capacity ? ", which is in proportion to its disk" : "");
  if (plan.summary.partitions_changed > 0) {
    const std::string bound =
        report.lower_bound_bytes == 0 && plan.summary.copies == 0
            ? ""
            : fmt::format("Lower bound: {}, which the disks alone call for.\n",
                          format_bytes(report.lower_bound_bytes));
    return bound +
           fmt::format("Afterwards {}every broker is {}.", report.within_band ? "" : "not ", band);
  }
  if (report.within_band) return fmt::format("Every broker is {}.", band);
  return fmt::format("Not every broker is {}, but changes would gain too little.", band);
}

}  // namespace

Status read_balance_flags(const Arguments& args, Goal& goal) {
  if (const auto text = args[balance_flags::band]) {
    REGENT_ASSIGN(band, parse_band(*text));
    goal.band = band;
  }
  if (const auto text = args[balance_flags::max_bytes]) {
    const Result<std::int64_t> bytes = parse_bytes(*text);
    if (!bytes) return usage_error("--max-bytes: {}", bytes.error().message);
    goal.max_bytes = *bytes;
  }
  return {};
}

void show_load_plan(Context& context, const Plan& plan) {
  context.note("\n{}\n{}\n\n{}\n{}", describe_cost(plan.summary), describe_band(plan),
               measure_table(*plan.load), load_table(plan.summary));
}

Json plan_details(const Plan& plan) {
  Json details{{"summary", as_json(plan.summary)}};
  if (plan.load) details["load"] = as_json(*plan.load);
  details["warnings"] = as_json(plan.warnings);
  return details;
}

}  // namespace regent
