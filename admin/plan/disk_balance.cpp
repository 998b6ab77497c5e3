#include "admin/plan/disk_balance.h"

#include <algorithm>
#include <limits>

#include "admin/plan/disk_layout.h"
#include "admin/rules/rules.h"
#include "admin/snapshot/capabilities.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"
#include "cluster/config/settings.h"
#include "cluster/controller/lookup.h"

namespace regent {
namespace {

/// More than any disk holds, and small enough that sums of it cannot overflow.
constexpr std::int64_t boundless_bytes = std::numeric_limits<std::int64_t>::max() / 1024;

/// One broker's directories, and the replicas that may move between them, in the layout's order.
struct BrokerDisks {
  const BrokerRecord* record = nullptr;
  std::vector<DiskLayout::Disk> disks;
  std::vector<DiskLayout::Replica> replicas;
  std::vector<ReplicaName> names;
  /// The replicas that stay in a directory to be emptied, or whose directory is unknown.
  std::vector<std::string> staying;
  std::vector<std::string> unreported;
};

class DiskPlanner {
 public:
  DiskPlanner(const Snapshot& snapshot, const DiskGoal& goal) : snapshot_(snapshot), goal_(goal) {
    if (goal.topics) topics_.insert(goal.topics->begin(), goal.topics->end());
  }

  Result<DiskPlan> run() {
    REGENT_TRY(require_known(snapshot_, Withheld::log_dirs));
    for (const std::string& topic : topics_) REGENT_TRY(find_topic(snapshot_.metadata, topic));
    REGENT_ASSIGN(chosen, choose_brokers());
    REGENT_TRY(check_paths(chosen));
    for (const LogDirChange& now : summarise_log_dirs(snapshot_, {}, {}, chosen).directories) {
      add_disk(now);
    }
    add_replicas();
    REGENT_TRY(goal_.to_empty.empty() ? balance_all() : empty_all());
    for (const auto& entry : plan_.proposed) {
      const TopicPartition name = entry.first.name();
      if (!plan_.partitions.empty() && plan_.partitions.back().name() == name) continue;
      plan_.partitions.push_back(
          {name.topic, name.partition, snapshot_.metadata.partition(name)->replicas});
    }
    plan_.summary = summarise_log_dirs(snapshot_, plan_.proposed, goal_.throttle, chosen);
    return std::move(plan_);
  }

 private:
  bool is_to_be_emptied(const std::string& path) const {
    return std::ranges::count(goal_.to_empty, path) > 0;
  }

  template <class... Args>
  void warn(fmt::format_string<Args...> format, Args&&... args) {
    plan_.warnings.push_back(printable(fmt::format(format, std::forward<Args>(args)...)));
  }

  /// The goal's brokers that can move replicas between directories, or have one to empty.
  Result<BrokerList> choose_brokers() {
    for (const BrokerId id : goal_.brokers.value_or(BrokerList())) {
      if (snapshot_.metadata.broker(id) != nullptr) continue;
      return fail(ErrorCode::unknown_broker, "there is no broker {}", id);
    }
    if (snapshot_.statuses.empty()) {
      return fail(ErrorCode::invalid_input,
                  "balancing disks needs each replica's directory and size, which this snapshot "
                  "lacks");
    }
    BrokerList chosen;
    for (const auto& [id, record] : snapshot_.metadata.brokers) {
      if (goal_.brokers && !contains(*goal_.brokers, id)) continue;
      const bool to_empty = std::ranges::any_of(
          record.log_dirs, [&](const std::string& path) { return is_to_be_emptied(path); });
      const bool is_silent = !snapshot_.statuses.contains(id);
      if (is_silent || !failed_log_dirs_of(snapshot_, id).empty()) {
        const std::string why =
            is_silent ? fmt::format("broker {} has not said what its directories hold", id)
                      : fmt::format("broker {} makes no copy while a log directory has failed", id);
        if (goal_.brokers)
          return Error{is_silent ? ErrorCode::broker_down : ErrorCode::unsafe, why};
        warn("{}, so it is left out", why);
      } else if (goal_.to_empty.empty() ? record.log_dirs.size() > 1 : to_empty) {
        chosen.push_back(id);
      }
    }
    if (chosen.empty() && goal_.to_empty.empty()) {
      warn("none of the brokers has more than one log directory");
    }
    return chosen;
  }

  Status check_paths(const BrokerList& chosen) const {
    for (const std::string& path : goal_.to_empty) {
      const auto has_it = [&](BrokerId id) {
        return std::ranges::count(snapshot_.metadata.broker(id)->log_dirs, path) > 0;
      };
      if (std::ranges::any_of(chosen, has_it)) continue;
      std::set<std::string> known;
      for (const auto& [id, record] : snapshot_.metadata.brokers) {
        if (goal_.brokers && !contains(*goal_.brokers, id)) continue;
        for (const std::string& each : record.log_dirs) known.insert(printable(each));
      }
      return fail(
          ErrorCode::invalid_input,
          "none of the brokers that can move replicas has the log directory {}; they have {}",
          printable(path), join_some({known.begin(), known.end()}));
    }
    return {};
  }

  void add_disk(const LogDirChange& now) {
    BrokerDisks& broker = brokers_[now.broker];
    broker.record = snapshot_.metadata.broker(now.broker);
    const bool is_cordoned_dir = is_log_dir_cordoned(*broker.record, now.path);
    DiskLayout::Disk disk{.is_open = !is_cordoned_dir && !is_to_be_emptied(now.path),
                          .most_bytes = boundless_bytes,
                          .room = boundless_bytes,
                          .bytes = now.bytes_before};
    if (const DirectoryUsage* usage = usage_of(snapshot_, now.broker, now.path)) {
      // Half as much again as the doctor asks for, so that it is not back with the next write.
      const std::int64_t kept_free = low_space_bytes(*usage) / 2 * 3;
      disk.capacity = usage->total_bytes;
      disk.room = std::max<std::int64_t>(0, room_for_copies(*usage) - now.bytes_in);
      disk.most_bytes = std::max<std::int64_t>(
          0, now.bytes_before - now.bytes_in + usage->free_bytes - kept_free);
    } else if (!snapshot_.statuses.at(now.broker).directories.empty()) {
      disk.is_open = false;
      warn("broker {} does not report {}, so that is left out", now.broker, now.path);
    } else if (broker.disks.empty()) {
      warn("broker {} does not tell its disks' sizes, so they are taken to be equal and ample",
           now.broker);
    }
    if (is_cordoned_dir && goal_.to_empty.empty() && now.bytes_before > 0) {
      warn("{} on broker {} is cordoned, and is left as it is; --empty-log-dir empties it",
           now.path, now.broker);
    }
    broker.disks.push_back(disk);
  }

  void add_replica(BrokerDisks& broker, const ReplicaName& name, const PartitionState& state) {
    const std::vector<std::string>& paths = broker.record->log_dirs;
    const ReplicaStatus* now = snapshot_.replica(name.name(), name.broker);
    const auto path = now != nullptr ? std::ranges::find(paths, now->log_dir) : paths.end();
    if (path == paths.end()) return broker.unreported.push_back(to_string(name.name()));
    const bool is_leaving = !now->future_log_dir.empty();
    // Naming a moving partition in a plan would touch its move between brokers too.
    if (is_leaving || state.reassignment || (goal_.topics && !topics_.contains(name.topic))) {
      if (is_to_be_emptied(is_leaving ? now->future_log_dir : *path)) {
        broker.staying.push_back(to_string(name.name()));
      }
      return;
    }
    const auto disk = static_cast<std::size_t>(path - paths.begin());
    if (goal_.to_empty.empty() ? now->size_bytes == 0 : !is_to_be_emptied(*path)) return;
    broker.replicas.push_back({now->size_bytes, disk, disk});
    broker.names.push_back(name);
  }

  void add_replicas() {
    snapshot_.metadata.for_each_partition(
        [&](const Topic& topic, PartitionIndex index, const PartitionState& state) {
          for (const BrokerId id : state.replicas) {
            const auto broker = brokers_.find(id);
            if (broker != brokers_.end())
              add_replica(broker->second, {topic.name, index, id}, state);
          }
        });
    for (const auto& [id, broker] : brokers_) {
      if (broker.unreported.empty()) continue;
      warn("broker {} has not said where it keeps {}", id, join_some(broker.unreported));
    }
  }

  void take_moves(const BrokerDisks& broker, const DiskLayout& layout) {
    for (std::size_t index = 0; index < broker.names.size(); ++index) {
      const DiskLayout::Replica& replica = layout.replicas()[index];
      if (replica.at == replica.origin) continue;
      plan_.current[broker.names[index]] = broker.record->log_dirs[replica.origin];
      plan_.proposed[broker.names[index]] = broker.record->log_dirs[replica.at];
    }
  }

  DiskLayout balanced(const BrokerDisks& broker, std::int64_t budget) const {
    DiskLayout layout(broker.disks, broker.replicas, goal_.band);
    layout.balance(budget);
    return layout;
  }

  Status balance_all() {
    std::map<BrokerId, DiskLayout> layouts;
    std::int64_t wanted = 0;
    for (const auto& [id, broker] : brokers_) {
      wanted += layouts.emplace(id, balanced(broker, boundless_bytes)).first->second.copied_bytes();
    }
    std::int64_t budget = goal_.max_bytes.value_or(wanted);
    const bool is_short = budget < wanted;
    if (is_short) warn("--max-bytes allows part of the {} to be copied", format_bytes(wanted));
    for (auto& [id, layout] : layouts) {
      const std::int64_t own = layout.copied_bytes();
      // Brokers share the budget by their needs, and what one cannot use goes to those after it.
      if (budget < wanted && own > 0) {
        const double part = static_cast<double>(own) / static_cast<double>(wanted);
        const auto allowed = static_cast<std::int64_t>(part * static_cast<double>(budget));
        layout = balanced(brokers_.at(id), std::min(allowed, budget));
      }
      wanted -= own;
      budget -= layout.copied_bytes();
      take_moves(brokers_.at(id), layout);
      if (is_short || layout.bytes_outside() == 0) continue;
      warn(
          "broker {}'s directories stay outside the band: the replicas that may move are too large "
          "for that, or for the room there is now",
          id);
    }
    return {};
  }

  Status empty_all() {
    for (const auto& [id, topic] : snapshot_.metadata.deleted) {
      if (!topic.can_return()) continue;
      warn("the deleted topic {} is not moved, and may have logs there until it is purged",
           topic.record.name);
    }
    std::int64_t budget = goal_.max_bytes.value_or(boundless_bytes);
    for (auto& [id, broker] : brokers_) {
      DiskLayout layout(broker.disks, broker.replicas, goal_.band);
      if (!layout.evacuate(budget)) {
        return fail(ErrorCode::unsafe,
                    "broker {} has no other log directory that is open and has room for these "
                    "replicas. Move some of them to other brokers first",
                    id);
      }
      budget -= layout.copied_bytes();
      take_moves(broker, layout);
      for (const ReplicaName& name : broker.names) {
        if (!plan_.proposed.contains(name)) broker.staying.push_back(to_string(name.name()));
      }
      if (broker.staying.empty()) continue;
      warn(
          "broker {}'s directory will not be empty: it keeps {}, as moving already, of other "
          "topics "
          "or beyond --max-bytes",
          id, join_some(broker.staying));
    }
    return {};
  }

  const Snapshot& snapshot_;
  const DiskGoal& goal_;
  std::set<std::string> topics_;
  std::map<BrokerId, BrokerDisks> brokers_;
  DiskPlan plan_;
};

}  // namespace

Result<DiskPlan> plan_disks(const Snapshot& snapshot, const DiskGoal& goal) {
  return DiskPlanner(snapshot, goal).run();
}

}  // namespace regent
