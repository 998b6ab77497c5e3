#include <algorithm>
#include <cmath>

#include "admin/desired_files/passwords.h"
#include "admin/wording/wording.h"
#include "cli/desired/desired.h"
#include "cli/framework/checks.h"
#include "cluster/base/json.h"

namespace regent {
namespace {

std::string value_change(const Difference& difference) {
  const auto shown = [&](const std::string& value) {
    const std::optional<std::int64_t> number = parse_integer(value);
    const std::string& key = difference.key;
    if (number >= 1000 && number < INT64_MAX && key.ends_with(".ms")) {
      return fmt::format("{} ({})", value, format_duration(Duration(*number)));
    }
    const bool counts_bytes = key.ends_with(".bytes") || key.ends_with("_byte_rate");
    if (number >= 1024 && counts_bytes) return fmt::format("{} ({})", value, format_bytes(*number));
    return value.empty() ? "\"\"" : printable(value);
  };
  if (difference.from && difference.to) {
    return fmt::format("{} -> {}", shown(*difference.from), shown(*difference.to));
  }
  return shown(difference.from.value_or(difference.to.value_or("")));
}

std::string describe_difference(const Difference& difference) {
  const std::string name = printable(difference.name);
  const std::string key = printable(difference.key);
  switch (difference.kind) {
    case DifferenceKind::topic: {
      const std::string details = printable(difference.from.value_or(difference.to.value_or("")));
      return fmt::format("topic {}{}{}", name, details.empty() ? "" : ": ", details);
    }
    case DifferenceKind::config:
      return fmt::format("config of {}: {} {}", name, key, value_change(difference));
    case DifferenceKind::partitions:
    case DifferenceKind::replicas:
      return fmt::format("{} of {}: {}", name_of(difference.kind), name, value_change(difference));
    case DifferenceKind::placement:
      return "placement of " + name;
    case DifferenceKind::acl:
      return "ACL: " + describe_acl(*difference.acl);
    case DifferenceKind::password:
      return fmt::format("password of {}: {}", name, key);
    case DifferenceKind::quota:
      break;
  }
  return fmt::format("quota of {}: {} {}", name, key, value_change(difference));
}

std::string sign_of(const Difference& difference, const std::optional<Screen>& screen) {
  if (difference.state == DifferenceState::kept) return paint(screen, Tone::note, "?");
  if (difference.state == DifferenceState::needs_password ||
      difference.state == DifferenceState::refused) {
    return paint(screen, Tone::bad, "!");
  }
  if (difference.action == DifferenceAction::add) return paint(screen, Tone::good, "+");
  return difference.action == DifferenceAction::remove ? paint(screen, Tone::bad, "-")
                                                       : paint(screen, Tone::warning, "~");
}

std::vector<std::string> remarks_on(const Difference& difference) {
  std::vector<std::string> lines;
  if (difference.state == DifferenceState::refused) return {"Refused."};
  if (difference.copies > 0) {
    lines.push_back(fmt::format(
        "{} {} ({}).", difference.state == DifferenceState::under_way ? "Under way:" : "Makes",
        counted(*difference.copies, "copy", "copies"),
        difference.bytes_to_copy ? format_bytes(*difference.bytes_to_copy) : "size unknown"));
  } else if (difference.copies) {
    lines.emplace_back(difference.state == DifferenceState::under_way ? "Under way."
                                                                      : "Copies nothing.");
  }
  if (difference.keys_moved) {
    lines.push_back(fmt::format("About {}% of the keys change partition.",
                                std::lround(*difference.keys_moved * 100)));
  }
  if (difference.state == DifferenceState::needs_password) {
    lines.push_back(fmt::format("Not given. Set ${}, or use --passwords.",
                                password_variable(short_principal(difference.name))));
  }
  return lines;
}

/// Said once after a run of kept differences that the same flag would remove.
std::string remark_on_kept(const Difference& difference) {
  if (!difference.prune) return "Not in the files. It stays, since this command is using it.";
  return fmt::format("Not in the files. It stays without --prune {}",
                     shell_word(printable(*difference.prune)));
}

std::string tally_of(const DesiredPlan& plan) {
  const Comparison& comparison = plan.comparison;
  if (comparison.differences.empty()) {
    return comparison.faults.empty() && comparison.gaps.empty()
               ? "The cluster matches the files."
               : "No difference was found in what could be compared.";
  }
  std::vector<std::string> parts;
  const auto add = [&](std::int64_t count, std::string_view what) {
    if (count > 0) parts.push_back(fmt::format("{} {}", count, what));
  };
  for (const DifferenceAction action :
       {DifferenceAction::add, DifferenceAction::change, DifferenceAction::remove}) {
    add(std::ranges::count_if(comparison.differences,
                              [&](const Difference& each) {
                                return each.state == DifferenceState::planned &&
                                       each.action == action;
                              }),
        fmt::format("to {}", name_of(action)));
  }
  add(comparison.count(DifferenceState::under_way), "under way");
  add(comparison.count(DifferenceState::kept), "not in the files");
  add(comparison.count(DifferenceState::needs_password), "without a password");
  add(comparison.count(DifferenceState::refused), "refused");
  std::string text = "\n" + join(parts, ", ") + ".";
  if (plan.moves && plan.moves->copies > 0) {
    text += fmt::format(" The moves copy {}",
                        plan.moves->bytes ? format_bytes(*plan.moves->bytes) : "an unknown amount");
    text += plan.moves->duration_ms > 0ms
                ? fmt::format(", in about {} at {}.", format_duration(*plan.moves->duration_ms),
                              format_rate(*plan.moves->throttle))
                : ".";
  }
  return text;
}

void note_unmentioned(Context& context, const Comparison& comparison) {
  std::vector<std::string> parts;
  const auto add = [&](const std::vector<std::string>& names, std::string_view noun) {
    if (names.empty()) return;
    parts.push_back(
        fmt::format("{} ({})", counted(std::ssize(names), noun), printable(join_some(names, 3))));
  };
  add(comparison.other_topics, "topic");
  add(comparison.other_principals, "principal");
  if (!parts.empty()) context.note("Not in the files, and left alone: {}.", in_words(parts));
}

}  // namespace

void show_desired_plan(Context& context, const DesiredPlan& plan) {
  const std::vector<Difference>& differences = plan.comparison.differences;
  std::map<std::optional<std::size_t>, std::vector<std::string>> prices;
  for (std::size_t at = 0; at < plan.priced.size(); ++at) {
    const PriceItem& item = plan.price.items[at];
    std::vector<std::string>& lines = prices[plan.priced[at]];
    lines.push_back(item.summary);
    if (!item.unread.empty()) lines.push_back(describe_unread(item));
  }
  const std::optional<Screen> screen = context.screen();
  std::string text;
  for (std::size_t at = 0; at < differences.size() && !context.json(); ++at) {
    const Difference& each = differences[at];
    text += fmt::format("{} {}\n", sign_of(each, screen), describe_difference(each));
    const Difference* next = at + 1 < differences.size() ? &differences[at + 1] : nullptr;
    std::vector<std::string> lines = remarks_on(each);
    if (each.state == DifferenceState::kept &&
        (next == nullptr || next->state != each.state || next->prune != each.prune)) {
      lines.push_back(remark_on_kept(each));
    }
    std::ranges::copy(prices[at], std::back_inserter(lines));
    for (const std::string& line : lines) text += fmt::format("    {}\n", line);
  }
  if (prices.contains(std::nullopt)) text += "\n" + join(prices[std::nullopt], "\n") + "\n";
  context.write(text + tally_of(plan) + "\n");
  note_unmentioned(context, plan.comparison);
  context.warn(plan.comparison.warnings);
  for (const std::string& gap : plan.price.gaps) {
    context.warn("not everything could be counted: " + gap);
  }
}

Json desired_plan_json(const DesiredPlan& plan) {
  const Comparison& comparison = plan.comparison;
  Json changes = as_json(comparison.differences);
  for (Json& change : changes) change["price"] = Json::array();
  for (std::size_t at = 0; at < plan.priced.size(); ++at) {
    if (plan.priced[at])
      changes[*plan.priced[at]]["price"].push_back(as_json(plan.price.items[at]));
  }
  Json faults = Json::array();
  for (const auto& [where, error] : comparison.faults) {
    Json& fault = faults.emplace_back(as_json(error));
    fault["source"] = where.file.empty() ? Json() : Json(to_string(where));
  }
  return {{"drift", !comparison.differences.empty()},
          {"changes", std::move(changes)},
          {"price", as_json(plan.price)},
          {"moves", as_json(plan.moves)},
          {"other_topics", comparison.other_topics},
          {"other_principals", comparison.other_principals},
          {"faults", std::move(faults)},
          {"gaps", as_json(comparison.gaps)},
          {"warnings", comparison.warnings}};
}

}  // namespace regent
