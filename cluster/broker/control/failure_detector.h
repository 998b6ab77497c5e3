#pragma once

#include "cluster/broker/context.h"

namespace regent {

/// The controller's failure detector. Safety never depends on it, so it can be quick: a broker has
/// failed if it has no session and refuses a connection, or if it stays silent. A
/// shorter silence will do if its whole process is frozen.
class FailureDetector {
 public:
  /// `notice` is the frame that tells a broker who the controller is. After `on_failed` runs for a
  /// broker, that broker is no longer watched.
  FailureDetector(BrokerContext& context, const Metadata& metadata, Bytes notice,
                  std::function<void(BrokerId, Reason)> on_failed);

  /// Dials the broker until it is heard from. `silence` is how long it has been silent already.
  void search_for(BrokerId broker, const Endpoint& endpoint, Duration silence = 0ms);
  /// Starts or continues watching the broker. Silence is expected from one that is `stopping`.
  void heard_from(BrokerId broker, bool stopping);
  void forget(BrokerId broker) { watched_.erase(broker); }
  void on_store_session_expired(BrokerId broker);
  void tick();

 private:
  struct Watched {
    Duration silence{};
    bool stopping = false;
    Endpoint endpoint;
    std::unique_ptr<Connection> probe;
    RedialDelay redial_delay;
    Timer redial;
  };

  /// A broker sends heartbeats by its own settings, which may be slower than the controller's.
  BrokerSettings settings_of(BrokerId broker) const;
  void dial(BrokerId broker);
  void declare_failed(BrokerId broker, Reason reason);

  BrokerContext& context_;
  const Metadata& metadata_;
  const Bytes notice_;
  std::function<void(BrokerId, Reason)> on_failed_;
  std::map<BrokerId, Watched> watched_;
};

}  // namespace regent
