#include "admin/backend/kafka/rate_sharing.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "cluster/base/text.h"

namespace regent {
namespace {

using PartitionNames = std::vector<TopicPartition>;

PartitionNames in_both(const PartitionNames& left, const PartitionNames& right) {
  PartitionNames names;
  std::ranges::set_intersection(left, right, std::back_inserter(names));
  return names;
}

/// Whether nobody has changed the rate since it was noted, or it has been given back since.
bool is_as_noted(const SharedRate& rate, const NotedRate& noted) {
  return rate.is_set && (!rate.value || rate.value == noted.value || rate.value == noted.earlier);
}

bool is_higher_rate(const std::string& left, const std::string& right) {
  return parse_integer(left) > parse_integer(right);
}

/// Those of `moves` that the rate in force may have been set for.
PartitionNames possible_owners(const SharedRate& rate, PartitionNames moves) {
  std::erase_if(moves, [&](const TopicPartition& name) { return rate.stated.contains(name); });
  return moves;
}

/// The lowest of `value` and the rates that running moves state.
std::optional<std::string> lowest_with_stated(const SharedRate& rate,
                                              std::optional<std::string> value) {
  for (const auto& [name, own] : rate.stated) {
    if (!std::ranges::binary_search(rate.running, name)) continue;
    if (!value || parse_integer(*value) > own) value = std::to_string(own);
  }
  return value;
}

}  // namespace

RateDecision claim_rate(const SharedRate& rate, const NotedRate* noted, const NotedRate& wanted,
                        bool set_for_these_moves) {
  NotedRate note = wanted;
  const bool is_unchanged = noted != nullptr && is_as_noted(rate, *noted);
  // While moves use the rate, a change of it is another run's, and what it displaced is still owed.
  if (noted != nullptr && (is_unchanged || set_for_these_moves || !rate.listed.empty())) {
    note.displaced = noted->displaced;
    note.outlasted = noted->outlasted;
    note.earlier = noted->yielded ? noted->earlier : noted->value;
  }
  const PartitionNames other_moves = in_both(rate.running, rate.listed);
  const PartitionNames owners = possible_owners(rate, other_moves);
  const std::string lowest = lowest_with_stated(rate, wanted.value).value_or(wanted.value);
  note.value = lowest;
  note.yielded = lowest != wanted.value;
  if (is_unchanged && !noted->yielded) {
    note = *noted;
    const bool is_capped = note.borrowed && is_higher_rate(lowest, *note.borrowed) &&
                           !in_both(note.borrowed_from, owners).empty();
    note.value = is_capped ? *note.borrowed : lowest;
    note.yielded = !is_capped && lowest != wanted.value;
  } else if (rate.value && !owners.empty() && !is_higher_rate(*rate.value, lowest)) {
    note.value = *rate.value;
    note.yielded = true;
  } else if (rate.value && !rate.listed.empty()) {
    note.borrowed = rate.value;
    note.borrowed_from = possible_owners(rate, rate.listed);
    note.may_be_standing = noted == nullptr && other_moves.empty();
  } else if (rate.is_set && !is_unchanged && !set_for_these_moves) {
    note.displaced = rate.value;
    note.left_alone = !rate.value;
  }
  // Another run may set the rate that this one states, and this one must then know it for its own.
  if (note.yielded) {
    note.earlier =
        std::to_string(std::min(parse_integer(wanted.value).value_or(0), highest_stated_rate));
  }
  return {note, !note.left_alone && rate.value != note.value, note.value};
}

RateDecision release_rate(const SharedRate& rate, const NotedRate& noted, bool was_in_use) {
  NotedRate note = noted;
  const bool is_unchanged = is_as_noted(rate, note);
  note.outlasted = note.outlasted || !rate.listed.empty() || !rate.running.empty();
  if (!in_both(note.borrowed_from, rate.running).empty()) note.may_be_standing = false;
  if (!rate.running.empty()) {
    const PartitionNames owners = possible_owners(rate, rate.running);
    if (!is_unchanged || note.left_alone || !std::ranges::includes(note.borrowed_from, owners)) {
      return {note};
    }
    // Each move that is left states its rate, or had the one that this run lowered.
    const auto lowest = lowest_with_stated(rate, owners.empty() ? std::nullopt : note.borrowed);
    if (!lowest) return {note};
    note.value = *lowest;
    note.borrowed.reset();
    note.borrowed_from.clear();
    note.yielded = true;
    return {note, rate.value != note.value, note.value};
  }
  // Another run releases its rates before its lists, so once those are gone it writes no more.
  if (!rate.listed.empty() && (note.displaced || (rate.is_set && !is_unchanged))) return {note};
  // A run that knew nothing of the displaced rate has removed it with its own.
  if (!rate.is_set) {
    return {std::nullopt, note.displaced && (was_in_use || note.outlasted), note.displaced};
  }
  if (!is_unchanged || note.left_alone) return {};
  const bool gives_back = note.may_be_standing && !in_both(note.borrowed_from, rate.listed).empty();
  const std::optional<std::string>& value = gives_back ? note.borrowed : note.displaced;
  return {std::nullopt, !rate.value || value != rate.value, value};
}

}  // namespace regent
