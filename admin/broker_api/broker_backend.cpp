#include "admin/broker_api/broker_backend.h"

#include "admin/backend/kafka/kafka_records.h"
#include "admin/backend/measuring/load_meter.h"
#include "admin/backend/regent/controller_steps.h"
#include "admin/backend/signals/read_signals.h"
#include "admin/snapshot/views.h"
#include "cluster/model/ip_address.h"

namespace regent {
namespace {

/// Each check waits up to a second, and by default a frozen controller is replaced after 1.5 s.
constexpr int most_controller_checks = 3;

class BrokerBackend final : public Backend {
 public:
  BrokerBackend(BrokerParts& parts, std::string cluster_id, ApiCaller caller,
                std::optional<AclGuard> guard, BackendUse use, Callback<std::string_view> warn)
      : parts_(parts),
        identity_{std::move(cluster_id),
                  parts.self,
                  {parts.capabilities.begin(), parts.capabilities.end()}},
        caller_(std::move(caller)),
        guard_(std::move(guard)),
        use_(use),
        warn_(std::move(warn)) {}

  const ClusterIdentity& identity() const override { return identity_; }

  Result<Snapshot> snapshot(const SnapshotRequest& asked) override {
    const SnapshotRequest wanted = asked.in_full();
    if (guard_ && !wanted.topic.value_or("").empty()) {
      REGENT_TRY(guard_->require(AclOperation::describe, ResourceKind::topic, *wanted.topic));
    }
    REGENT_ASSIGN(seen, parts_.view({wanted.statuses, wanted.topic}));
    Snapshot taken = snapshot_of(std::move(seen), parts_.capabilities, wanted.job);
    if (guard_) guard_->filter(taken, warn_);
    if (wanted.probe_brokers && !wanted.statuses) REGENT_TRY(probe_regent_brokers(*this, taken));
    if (wanted.measures() || wanted.signals) measure(wanted, taken);
    return taken;
  }

  void measure(const SnapshotRequest& request, Snapshot& taken) override {
    LoadMeter(warn_).complete(*this, request.in_full(), taken);
    if (!request.signals || !can_give_signals(taken)) return;
    // The others' clocks show only at their admin URLs, to which this broker's login must not go.
    Signals signals{.gaps = {{SignalKind::clocks,
                              "a broker does not read the others' clocks; regent doctor does"}}};
    if (const Result<Credentials> own = parts_.own_credentials()) {
      read_signals_at_kafka_ports(*this, *own, taken, signals);
      taken.signals = std::make_shared<const Signals>(std::move(signals));
    }
  }

  Result<std::shared_ptr<RecordsBackend>> records(const RecordsOptions& options) override {
    return records_at_kafka_ports(*this, options);
  }

  Result<AdminReply> submit(const AdminRequest& request) override {
    if (use_ == BackendUse::reading && !is_dry_run(request)) {
      return change_on_read_only(path_for(request));
    }
    if (guard_) REGENT_TRY(guard_->check(request));
    REGENT_TRY(wait_out_frozen_controller());
    const auto start = [request, principal = caller_.principal](
                           AdminPort& broker, const Callback<Result<AdminReply>>& answer) {
      broker.submit(request, principal, answer);
    };
    REGENT_ASSIGN(reply, parts_.link.call<Result<AdminReply>>(BrokerLink::change_wait, start,
                                                              ErrorCode::outcome_unknown));
    if (reply) complete_access_reply(request, *reply);
    return std::move(reply);
  }

  Result<std::vector<ConfigEntry>> describe_configs(ConfigScope scope,
                                                    const std::string& name) override {
    if (guard_) REGENT_TRY(guard_->check_describe_configs(scope, name));
    using Entries = Result<std::vector<ConfigEntry>>;
    const auto describe = [scope, name, self = parts_.self](const AdminPort& broker) -> Entries {
      if (broker.metadata().brokers.empty()) return not_joined(self);
      return regent::describe_configs(broker.metadata(), scope, name, self);
    };
    REGENT_ASSIGN(entries, parts_.link.read<Entries>(describe));
    return std::move(entries);
  }

  Result<std::vector<HistoryEvent>> history(const HistoryFilter& filter) override {
    if (guard_ && filter.topic) {
      REGENT_TRY(guard_->require(AclOperation::describe, ResourceKind::topic, *filter.topic));
    }
    REGENT_ASSIGN(events,
                  parts_.link.read<std::vector<HistoryEvent>>(
                      [filter](const AdminPort& broker) { return broker.history(filter); }));
    if (guard_) guard_->filter(events);
    return std::move(events);
  }

  Result<std::vector<LogLine>> recent_log(BrokerId broker, std::optional<WallTime> since) override {
    // The log tells of every topic and user. Whoever has Alter could grant itself all of that.
    if (guard_) REGENT_TRY(guard_->require_on_cluster(AclOperation::alter));
    if (broker != parts_.self) {
      return fail(ErrorCode::invalid_input, "this is broker {}, and broker {} has its own log",
                  parts_.self, broker);
    }
    std::vector<LogLine> lines = parts_.recent_log();
    std::erase_if(lines, [&](const LogLine& line) { return line.time < since; });
    return lines;
  }

  Status throttle_moves(const std::vector<Assignment>& moves, std::int64_t rate) override {
    if (guard_) REGENT_TRY(guard_->require_on_cluster(AclOperation::alter));
    return throttle_controller_jobs(*this, moves, rate, warn_);
  }

  Result<ReleasedThrottles> release_throttles(const std::vector<TopicPartition>&) override {
    return ReleasedThrottles{};
  }

  Result<bool> cordon(const Snapshot&, BrokerId broker) override {
    return cordon_through_controller(*this, broker);
  }

  Result<std::unique_ptr<RunWatch>> watch_run(const Snapshot&, BrokerId) override {
    return std::unique_ptr<RunWatch>();
  }

  bool is_past(const BrokerRun& run, const BrokerRecord& now) const override {
    return now.has_restarted_since(run.incarnation, run.run);
  }

  Duration polling_interval() const override { return 200ms; }

  Result<KafkaClient*> kafka_client() override {
    if (kafka_ == nullptr && guard_) {
      REGENT_ASSIGN(made, parts_.connect_for(caller_, use_));
      kafka_ = std::move(made);
    } else if (kafka_ == nullptr) {
      REGENT_ASSIGN(leased,
                    (use_ == BackendUse::reading ? parts_.readers : parts_.changers).lease());
      kafka_ = std::move(leased);
    }
    return kafka_.get();
  }

 private:
  /// Adds what only this broker's files and the connection tell, and warns of what has no effect.
  void complete_access_reply(const AdminRequest& request, AdminReply& reply) const {
    if (auto* list = std::get_if<AclList>(&reply);
        list != nullptr && (list->authorizer.enabled || caller_.user)) {
      list->authorizer.super_users = parts_.super_users;
      list->authorizer.read_only_users = parts_.read_only_users;
      list->authorizer.caller = "User:" + caller_.user.value_or(anonymous_name);
      list->authorizer.caller_host = canonical_host(caller_.host);
    } else if (const auto* users = std::get_if<AlterUsers>(&request)) {
      for (const SaltedCredential& credential : users->set) {
        if (!parts_.jaas_users.contains(credential.user)) continue;
        warn_(
            fmt::format("the brokers' JAAS configuration has a password for {}, which holds "
                        "instead of this one",
                        credential.user));
      }
    } else if (const auto* quotas = std::get_if<AlterQuotas>(&request)) {
      std::set<std::string> keys;
      for (const QuotaChange& change : quotas->changes) {
        for (const auto& [key, value] : change.set) keys.insert(key);
      }
      for (const std::string& key : keys) {
        if (key == producer_rate_key || key == consumer_rate_key) continue;
        warn_(fmt::format("Regent stores {}, but does not enforce it", key));
      }
    }
  }

  /// Delays a change until a frozen controller is replaced, since its outcome would otherwise be
  /// unknown. A controller that is only slow still gets the change.
  Status wait_out_frozen_controller() {
    for (int check = 0; check < most_controller_checks; ++check) {
      REGENT_ASSIGN(seen, parts_.catch_up());
      if (!seen.stale || !seen.store.reachable) break;
    }
    return {};
  }

  BrokerParts& parts_;
  ClusterIdentity identity_;
  ApiCaller caller_;
  std::optional<AclGuard> guard_;
  BackendUse use_;
  Callback<std::string_view> warn_;
  Pool<KafkaClient>::Lease kafka_;
};

}  // namespace

Result<ClusterView> BrokerParts::view(const ViewRequest& request) {
  return link.call<ClusterView>(
      BrokerLink::read_wait,
      [request](AdminPort& broker, const auto& answer) { broker.view(request, answer); });
}

std::unique_ptr<Backend> make_broker_backend(BrokerParts& parts, std::string cluster_id,
                                             ApiCaller caller, std::optional<AclGuard> guard,
                                             BackendUse use, Callback<std::string_view> warn) {
  return std::make_unique<BrokerBackend>(parts, std::move(cluster_id), std::move(caller),
                                         std::move(guard), use, std::move(warn));
}

}  // namespace regent
