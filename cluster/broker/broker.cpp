#include "cluster/broker/broker.h"

#include "cluster/broker/node.h"
#include "cluster/controller/access.h"

namespace regent {
namespace {

std::vector<ServedListener> listeners_of(const BrokerConfig& config, const Platform& platform) {
  static const Accounts no_accounts;
  std::vector<ServedListener> listeners;
  const auto add = [&](const std::string& name, const Endpoint& port, const BrokerSecurity& rules) {
    listeners.push_back(
        {name, port, platform.accounts.empty() ? no_accounts : *platform.accounts[listeners.size()],
         rules.turns_strangers_away(), listeners.empty()});
  };
  add(config.listener_name, config.listener, config.security);
  for (const ClientListener& each : config.client_listeners) {
    add(each.name, each.listener, each.security);
  }
  return listeners;
}

/// Owns the logs and the node, and takes them down in order when the node has finished.
class RunningBroker : public Broker {
 public:
  RunningBroker(const BrokerConfig& config, const Platform& platform, Handlers handlers)
      : context_{config, platform.loop, platform.network, platform.store,
                 listeners_of(config, platform)},
        handlers_(std::move(handlers)) {
    context_.settings = broker_settings(context_.metadata, context_.self(), context_.config.file);
    if (asks_for_authorizer(context_.config.file)) context_.authorizer = AuthorizerSettings{};
  }

  Status open(Disk& disk, ProcessHeartbeats& heartbeats) {
    const auto on_finished = [this](const Status& outcome) { finish(outcome); };
    REGENT_ASSIGN(
        logs,
        LogStore::open(context_.loop, disk, context_.self(), context_.config.log_dirs,
                       {lifetime_.guard(on_finished), [this] { return context_.agreed_time(); },
                        [this] { return context_.dating_time(); },
                        [this] { return context_.knows_the_time(); },
                        [this] {
                          // A move from the last run waits until its throttle is known.
                          const bool is_known = context_.own_record() != nullptr;
                          return is_known ? context_.settings.log_dir_throttle
                                          : std::optional<std::int64_t>(0);
                        }}));
    logs_ = std::move(logs);
    node_.emplace(context_, *logs_, heartbeats,
                  Node::Handlers{[this] { announce_ready(); }, on_finished});
    Status started = node_->start();
    // Close the logs cleanly, so that a port in use, say, does not look like a crash next time.
    if (!started) return close(started);
    return started;
  }

  void stop() override {
    if (node_) node_->stop();
  }

  void submit(AdminRequest request, const Principal& principal,
              Callback<Result<AdminReply>> done) override {
    if (!node_) return done(fail(ErrorCode::unreachable, "This broker has stopped."));
    // An older controller would end the session over a request that it cannot read.
    if (std::holds_alternative<UndeleteTopic>(request) &&
        !context_.metadata.cluster.has_safeguards()) {
      return done(fail(ErrorCode::unsupported,
                       "Deleted topics are kept only once every broker runs a release that can."));
    }
    node_->link().submit(std::move(request), principal, std::move(done));
  }

  void view(const ViewRequest& request, Callback<ClusterView> done) override {
    if (node_) node_->view_query(request, std::move(done));
  }

  void measure(Callback<Measurements> done) override {
    if (node_) node_->measure(std::move(done));
  }

  std::vector<HistoryEvent> history(const HistoryFilter& filter) const override {
    std::vector<HistoryEvent> events;
    if (!node_) return events;
    for (const HistoryEvent& event : node_->history()) {
      if (filter.matches(event)) events.push_back(event);
    }
    return events;
  }

  const Metadata& metadata() const override { return context_.metadata; }
  bool has_current_metadata() const override { return context_.has_current_metadata; }
  bool ready() const override { return node_ && node_->is_ready(); }
  bool caught_up() const override { return node_ && node_->is_caught_up(); }
  Log* log_of(const PartitionKey& partition) override {
    return logs_ != nullptr ? logs_->find(partition) : nullptr;
  }

 private:
  void announce_ready() const {
    if (handlers_.on_ready) handlers_.on_ready();
  }

  void finish(const Status& outcome) {
    if (std::exchange(finishing_, true)) return;
    context_.loop.post(lifetime_.guard([this, outcome] { handlers_.on_stopped(close(outcome)); }));
  }

  Status close(const Status& outcome) {
    // Its ports stay open until the logs are released, so that a broker seen as down can be
    // started again at once.
    const std::vector<std::unique_ptr<Listener>> ports = node_->release_ports();
    node_.reset();
    const Status closed = logs_->close();
    logs_.reset();
    return outcome ? closed : outcome;
  }

  BrokerContext context_;
  Handlers handlers_;
  std::unique_ptr<LogStore> logs_;
  std::optional<Node> node_;
  bool finishing_ = false;
  Lifetime lifetime_;
};

}  // namespace

Result<std::unique_ptr<Broker>> Broker::start(const BrokerConfig& config, const Platform& platform,
                                              Handlers handlers) {
  auto broker = std::make_unique<RunningBroker>(config, platform, std::move(handlers));
  REGENT_TRY(broker->open(platform.disk, platform.heartbeats));
  return std::unique_ptr<Broker>(std::move(broker));
}

}  // namespace regent
