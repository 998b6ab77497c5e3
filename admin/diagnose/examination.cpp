#include "admin/diagnose/examination.h"

#include <algorithm>
#include <utility>

#include "cluster/base/readable.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

bool has_same_address(const BrokerRecord& one, const BrokerRecord& other) {
  return one.endpoint.port != 0 && one.endpoint == other.endpoint;
}

bool has_same_directories(const BrokerRecord& one, const BrokerRecord& other) {
  return !one.log_dirs.empty() && one.log_dirs == other.log_dirs &&
         one.endpoint.host == other.endpoint.host;
}

}  // namespace

std::string roughly(Duration span) {
  const Duration unit = span < 2min ? 1s : span < 3h ? 1min : span < 240h ? 1h : Duration(24h);
  return format_duration(std::max(span / unit, Duration::rep{1}) * unit);
}

std::optional<WallTime> if_known(WallTime time) {
  return time == WallTime{} ? std::nullopt : std::optional(time);
}

void keep_earliest(std::optional<WallTime>& since, WallTime time) {
  if (if_known(time) && (!since || time < *since)) since = time;
}

std::string successor_claim(BrokerId id, const Successor& successor) {
  return fmt::format("broker {} {} back under a new id, {}", id,
                     successor.certain ? "is" : "seems to be", successor.broker);
}

void Shortfall::add(const TopicPartition& name, const PartitionState& state) {
  if (!state.leader || !state.under_replicated()) return;
  partitions.push_back(name);
  if (state.under_min_isr()) ++under_min_isr;
  if (std::ssize(state.isr) == state.min_isr) ++at_min_isr;
}

std::string Shortfall::in_words() const {
  std::string start = fmt::format("{} {} under-replicated", name_partitions(partitions),
                                  agreeing(partitions, "is", "are"));
  const std::int64_t worst = under_min_isr > 0 ? under_min_isr : at_min_isr;
  if (worst == 0) return start;
  return fmt::format("{}{} {}", start,
                     worst == std::ssize(partitions) ? " and" : fmt::format(", {} of them", worst),
                     under_min_isr > 0 ? "under min ISR, so acks=all writes are refused"
                                       : "at min ISR, so one more failure stops writes");
}

void Shortfall::describe_in(Finding& finding) const {
  finding.partitions = partitions;
  if (!partitions.empty()) finding.summary += ": " + in_words();
}

std::string election_selection(const Examination& exam, const std::vector<TopicPartition>& names,
                               std::size_t concerned) {
  // Name short lists explicitly: a wider flag would also take partitions that fail later.
  constexpr std::size_t most_spelt_out = 8;
  // Linux takes 128 KiB in one argument, and a name can have 260 bytes.
  constexpr std::size_t most_per_flag = 400;
  if (names.size() == 1) {
    return fmt::format("{} --partition {}", flag("--topic", names[0].topic), names[0].partition);
  }
  if (names.size() > most_spelt_out && names.size() == concerned) {
    return exam.only_topic() ? flag("--topic", *exam.only_topic()) : "--all-topic-partitions";
  }
  std::vector<std::string> flags;
  std::vector<std::string> words;
  for (const TopicPartition& name : names) {
    words.push_back(to_string(name));
    if (words.size() < most_per_flag && &name != &names.back()) continue;
    flags.push_back(flag("--partitions", join(std::exchange(words, {}), ",")));
  }
  return join(flags, " ");
}

Examination::Examination(const Snapshot& examined, const DiagnoseOptions& options)
    : snapshot(examined),
      metadata(examined.metadata),
      rules(rules_of(examined)),
      behaviour(rules->behaviour()),
      commands(examined, options.connection),
      options_(options),
      silent_(examined.unreachable.begin(), examined.unreachable.end()) {
  for (const auto& [id, record] : metadata.brokers) {
    if (record.can_follow() && answers(id)) targets_.push_back(id);
  }
  find_successors();
}

void Examination::find_successors() {
  std::set<BrokerId> taken;
  metadata.for_each_partition([&](const Topic&, PartitionIndex, const PartitionState& state) {
    taken.insert(state.replicas.begin(), state.replicas.end());
  });
  const auto pair_up = [&](bool certain, const auto& succeeds) {
    for (const auto& [old_id, old] : metadata.brokers) {
      if (old.is_up()) continue;
      for (const auto& [id, record] : metadata.brokers) {
        if (successors_.contains(old_id) || !record.is_up() || !succeeds(record, old)) continue;
        successors_[old_id] = {id, certain};
        taken.insert(id);
      }
    }
  };
  pair_up(true, [](const BrokerRecord& record, const BrokerRecord& old) {
    return has_same_address(record, old) || has_same_directories(record, old);
  });
  if (only_topic()) return;
  pair_up(false, [&](const BrokerRecord& record, const BrokerRecord& old) {
    return if_known(old.since) && record.first_seen > old.since && !taken.contains(record.id);
  });
}

bool Examination::ignores(FindingCode code, std::string_view name) {
  const auto [first, last] = options_.ignored.topics.equal_range(code);
  if (std::none_of(first, last, [&](const auto& entry) { return entry.second(name); }))
    return false;
  silenced_.emplace(code, name);
  return true;
}

const BrokerRecord& Examination::broker(BrokerId id) const {
  static const BrokerRecord unlisted{.liveness = Liveness::down};
  const BrokerRecord* record = metadata.broker(id);
  return record != nullptr ? *record : unlisted;
}

std::optional<Successor> Examination::successor_of(BrokerId id) const {
  const auto found = successors_.find(id);
  return found == successors_.end() ? std::nullopt : std::optional(found->second);
}

bool Examination::within(Duration span, WallTime time) const {
  return snapshot.taken_at && if_known(time) && *snapshot.taken_at - time <= span;
}

std::string Examination::at(WallTime time) const {
  if (!if_known(time)) return "";
  // On Apache Kafka, a time is when `regent serve` noticed.
  return (snapshot.remembered ? " by " : " at ") + write_time()(time);
}

std::string Examination::stop_story(BrokerId id) const {
  const BrokerRecord& record = broker(id);
  if (is_presumed_down(id)) {
    return fmt::format(
        "Broker {} is in no ISR. The text does not show whether it is down, or up and behind.", id);
  }
  if (!if_known(record.since)) {
    return fmt::format("Broker {} is down; {}.", id,
                       !behaviour.remembers_down_brokers
                           ? "Kafka does not tell when or how it stopped"
                           : "when and how it stopped is not known");
  }
  return fmt::format("{} broker {} {}.", capitalised(at(record.since).substr(1)), id,
                     how_it_stopped(record.stop_reason));
}

std::string Examination::successor_story(BrokerId id, const Successor& successor) const {
  const BrokerRecord& record = broker(successor.broker);
  const std::string sign =
      has_same_address(record, broker(id))
          ? fmt::format("with broker {}'s address, {}", id, to_string(record.endpoint))
      : successor.certain ? fmt::format("with broker {}'s host and log directories", id)
                          : fmt::format("after broker {} went down, and holds no replica", id);
  return fmt::format(
      "Broker {} first appeared{} {}. Replicas belong to an id, so it takes over none of broker "
      "{}'s.",
      successor.broker, at(record.first_seen), sign, id);
}

WayOut Examination::restart(BrokerId id, std::string cost) const {
  const BrokerRecord& record = broker(id);
  WayOut way{.description = fmt::format("Restart broker {}", id), .cost = std::move(cost)};
  if (const auto successor = successor_of(id); successor && successor->certain) {
    way.description =
        fmt::format("Stop broker {}, and start it with broker.id={} on broker {}'s log directories",
                    successor->broker, id, id);
    return way;
  }
  const auto local = record.file_configs.find("regent.local.dir");
  if (local == record.file_configs.end()) {
    if (!record.endpoint.host.empty()) way.description += " on " + record.endpoint.host;
    return way;
  }
  const bool has_exited = !record.is_up() && record.stop_reason != Reason::missed_heartbeats &&
                          record.stop_reason != Reason::session_expiry;
  way.command = fmt::format("regent local {} {} {}", has_exited ? "start" : "restart",
                            flag("--dir", local->second), flag("--broker", id));
  return way;
}

void Examination::offer_log(Finding& finding, BrokerId id) const {
  if (!can(Capability::logs) || !answers(id)) return;
  finding.options.push_back({.description = fmt::format("Read broker {}'s log", id),
                             .cost = "changes nothing",
                             .command = commands.regent("logs " + flag("--broker", id))});
}

std::string Examination::target_list() const { return flag("--broker-list", to_string(targets_)); }

}  // namespace regent
