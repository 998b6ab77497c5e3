#include "admin/operations/price.h"

#include <algorithm>

#include "admin/operations/access_price.h"
#include "admin/records/records_backend.h"
#include "admin/snapshot/capabilities.h"
#include "admin/wording/wording.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"
#include "cluster/model/topic_name.h"

namespace regent {
namespace {

/// Records that a lowered retention would take this soon count as lost by the change itself.
constexpr Duration expiry_horizon = 10min;

using Ranges = std::map<TopicPartition, LogRange>;

std::int64_t share_of(std::int64_t whole, std::int64_t part, std::int64_t of) {
  if (of <= 0) return 0;
  return static_cast<std::int64_t>(static_cast<double>(whole) * static_cast<double>(part) /
                                   static_cast<double>(of));
}

std::vector<TopicPartition> partitions_at(const Stake& stake) {
  std::vector<TopicPartition> names;
  names.reserve(stake.partitions.size());
  for (const PartitionIndex index : stake.partitions) names.push_back({stake.topic, index});
  return names;
}

bool destroys_records(StakeKind kind) {
  return kind == StakeKind::topic_deleted || kind == StakeKind::records_expire ||
         kind == StakeKind::records_compacted || kind == StakeKind::tombstones_dropped ||
         kind == StakeKind::remote_records_deleted;
}

/// As in "20000 records (1.2 MiB)".
std::string amount_of(const PriceItem& item) {
  if (!item.records) return "an unknown number of records";
  return counted(*item.records, "record") +
         (item.bytes ? fmt::format(" ({})", format_bytes(*item.bytes)) : "");
}

std::string summary_of(const Stake& stake, const PriceItem& item) {
  const std::string topic = printable(stake.topic);
  const std::string amount = amount_of(item);
  switch (stake.kind) {
    case StakeKind::topic_deleted:
      return fmt::format("Deleting {} takes {}{}.", topic, amount,
                         stake.topic == offsets_topic ? ": every group's committed offsets" : "");
    case StakeKind::records_expire:
      return stake.lowered
                 ? fmt::format("With {}, {} loses up to {} within minutes.", stake.change, topic,
                               amount)
                 : fmt::format("{} has {} that no age limit applied to; with {} they all expire.",
                               topic, amount, stake.change);
    case StakeKind::records_compacted:
      return fmt::format("Of the {} in {}, compaction keeps only the latest for each key.", amount,
                         topic);
    case StakeKind::tombstones_dropped:
      return fmt::format("The tombstones among the {} in {} go sooner.", amount, topic);
    case StakeKind::remote_records_deleted:
      return fmt::format("Of the {} in {}, those in remote storage go once that is disabled.",
                         amount, topic);
    case StakeKind::offsets_expire:
      return fmt::format("Groups that have been idle for {} lose their offsets.", stake.change);
    case StakeKind::deleted_topics_purged:
      if (!topic.empty())
        return fmt::format("Deleted topic {} can no longer be brought back.", topic);
      return fmt::format("Topics deleted more than {} ago can no longer be brought back.",
                         stake.change);
    case StakeKind::partitions_added:
      return fmt::format(
          "Growing {} {} cannot be undone, and sends keys to other partitions than those that hold "
          "its {}.",
          topic, stake.change, item.records ? amount : "records");
    case StakeKind::copies_cut:
      return fmt::format("{}, with {}, would go {}.",
                         printable(list_partitions(partitions_at(stake))), amount, stake.change);
    default:
      break;
  }
  return fmt::format(
      "A replica that may lack acknowledged records would take over {}; regent elect "
      "--election-type unclean --dry-run counts them.",
      printable(list_partitions(partitions_at(stake))));
}

class Pricing {
 public:
  Pricing(Backend* backend, const Snapshot& snapshot) : snapshot_(snapshot) {
    if (backend == nullptr) return;
    const auto reached = backend->records({});
    if (reached) records_ = *reached;
    if (!reached) price_.gaps.push_back(reached.error().message);
  }

  Price of(const std::vector<Stake>& stakes) && {
    find_logs(stakes);
    Ranges doomed;
    for (const Stake& stake : stakes) items_.push_back(count(stake, doomed));
    add_unread(stakes, doomed);
    for (std::size_t at = 0; at < stakes.size(); ++at) {
      if (is_harmless(stakes[at], items_[at])) continue;
      items_[at].summary = summary_of(stakes[at], items_[at]);
      price_.items.push_back(std::move(items_[at]));
    }
    if (price_.is_free()) price_.gaps.clear();
    return std::move(price_);
  }

 private:
  void note_gaps(const std::vector<Error>& errors) {
    for (const Error& error : errors) price_.gaps.push_back(error.message);
  }

  void find_logs(const std::vector<Stake>& stakes) {
    std::set<TopicPartition> names;
    std::map<Duration, std::set<TopicPartition>> by_age;
    for (const Stake& stake : stakes) {
      for (const TopicPartition& name : partitions_at(stake)) {
        if (stake.kind != StakeKind::unclean_election) names.insert(name);
        if (stake.lowered && stake.lowered->age) by_age[*stake.lowered->age].insert(name);
      }
    }
    if (!records_ || names.empty()) return;
    logs_ = find_ranges(*records_, names);
    note_gaps(by_cause(failures_in(logs_)));
    const auto now = snapshot_.taken_at.value_or(
        std::chrono::time_point_cast<Duration>(std::chrono::system_clock::now()));
    for (const auto& [age, partitions] : by_age) {
      const Duration cutoff = std::max((now + expiry_horizon - age).time_since_epoch(), 0ms);
      first_kept_.merge(records_->offsets(partitions, cutoff.count()));
    }
  }

  std::optional<std::int64_t> size_of(const TopicPartition& name) const {
    const auto found = snapshot_.observed.find(name);
    return found == snapshot_.observed.end() ? std::nullopt : found->second.size_bytes;
  }

  /// The offset before which records would be deleted; the log's end if that cannot be told.
  Offset end_of_stake(const Stake& stake, const TopicPartition& name, const LogRange& log) const {
    if (!stake.lowered) return log.end;
    Offset end = log.start;
    if (stake.lowered->age) {
      const auto& kept = first_kept_.at(name);
      end = kept ? log.nearest_to(kept->value_or(log.end)) : log.end;
    }
    if (const auto limit = stake.lowered->bytes) {
      const auto size = size_of(name);
      if (!size) return log.end;
      if (*size <= *limit) return end;
      end = std::max(end, log.end - share_of(log.end - log.start, *limit, *size));
    }
    return end;
  }

  PriceItem count(const Stake& stake, Ranges& doomed) const {
    PriceItem item{.kind = stake.kind, .topic = stake.topic};
    if (stake.partitions.empty()) return item;
    item.records = item.bytes = 0;
    for (const TopicPartition& name : partitions_at(stake)) {
      const auto found = logs_.find(name);
      if (found == logs_.end() || !found->second) {
        item.records = item.bytes = std::nullopt;
        continue;
      }
      const LogRange& log = *found->second;
      const Offset end = end_of_stake(stake, name, log);
      if (destroys_records(stake.kind)) doomed[name] = {log.start, std::max(end, doomed[name].end)};
      if (item.records) *item.records += end - log.start;
      if (!size_of(name) && end > log.start) item.bytes.reset();
      if (item.bytes) {
        *item.bytes += share_of(size_of(name).value_or(0), end - log.start, log.end - log.start);
      }
    }
    return item;
  }

  void add_unread(const std::vector<Stake>& stakes, const Ranges& doomed) {
    if (!records_) return;
    const UnreadRecords unread = find_unread(*records_, doomed);
    note_gaps(unread.gaps());
    std::map<std::string, std::map<std::string, std::int64_t>> by_topic;
    for (const auto& [group, counts] : unread.by_group) {
      for (const auto& [name, records] : counts) by_topic[name.topic][group] += records;
    }
    for (std::size_t at = 0; at < stakes.size(); ++at) {
      if (destroys_records(stakes[at].kind)) items_[at].unread = by_topic[stakes[at].topic];
    }
  }

  bool was_never_written(const Stake& stake) const {
    return std::ranges::all_of(
        partitions_at(stake), [&](const TopicPartition& name) { return logs_.at(name)->end == 0; });
  }

  bool is_harmless(const Stake& stake, const PriceItem& item) const {
    if (!item.records) return false;
    switch (stake.kind) {
      case StakeKind::copies_cut:
        return false;
      // A topic whose records have all expired still has producers, keys and committed offsets.
      case StakeKind::topic_deleted:
      case StakeKind::partitions_added:
        return was_never_written(stake) && !is_internal_topic(stake.topic);
      case StakeKind::tombstones_dropped:
        return item.unread.empty() && price_.gaps.empty();
      default:
        return *item.records == 0;
    }
  }

  const Snapshot& snapshot_;
  std::shared_ptr<RecordsBackend> records_;
  Answers<TopicPartition, LogRange> logs_;
  FoundOffsets first_kept_;
  std::vector<PriceItem> items_;  ///< One for each stake.
  Price price_;
};

/// Which configs were withheld, if any. Without them, a change's effect on retention is unknown.
std::optional<Withheld> withheld_settings(const Snapshot& snapshot, const AdminRequest& request) {
  if (!std::holds_alternative<AlterConfigs>(request)) return std::nullopt;
  for (const Withheld part : {Withheld::topic_configs, Withheld::broker_configs}) {
    if (snapshot.withheld.contains(part)) return part;
  }
  return std::nullopt;
}

}  // namespace

Price price_of(Backend* backend, const Snapshot& snapshot,
               const std::vector<AdminRequest>& requests) {
  std::vector<Stake> stakes;
  for (const AdminRequest& request : requests) {
    std::ranges::move(stakes_of(snapshot, request), std::back_inserter(stakes));
  }
  Price price = stakes.empty() ? Price{} : Pricing(backend, snapshot).of(stakes);
  std::set<std::string> losing;
  for (const PriceItem& item : price.items) {
    if (destroys_records(item.kind)) losing.insert(item.topic);
  }
  for (const AdminRequest& request : requests) {
    const std::optional<Withheld> withheld = withheld_settings(snapshot, request);
    if (!withheld) continue;
    const auto& change = std::get<AlterConfigs>(request);
    const std::string topic = change.scope == ConfigScope::topic ? change.name : "";
    if (topic.empty() ? !losing.empty() : losing.contains(topic)) continue;
    price.items.push_back(
        {.kind = StakeKind::records_expire,
         .topic = topic,
         .summary = fmt::format("This may delete records: {}.", describe_withheld(*withheld))});
  }
  add_access_price(backend, requests, price);
  return price;
}

}  // namespace regent
