#pragma once

#include <memory>

#include "cluster/loop/network.h"
#include "cluster/model/quorum.h"

namespace regent {

/// What the quorum store offers beyond MetadataStore, under the same rules for calls and callbacks.
class QuorumControl {
 public:
  virtual ~QuorumControl() = default;

  /// Takes a connection that another broker's store has made, once its greeting has been read.
  virtual void accept(std::unique_ptr<Connection> connection) = 0;

  /// Whether this broker leads the quorum, and so should hold the controller's seat.
  virtual bool leads() const = 0;
  /// If this broker leads, has another voter elected. `done` runs once that has happened or failed.
  virtual void hand_over(Task done) = 0;
  /// The broker there has stopped running, so an election need not wait for its timeout.
  virtual void note_frozen(const Endpoint& endpoint) = 0;
  /// The broker there runs, though its loop is held up, so its silence is not to count just now.
  virtual void note_stalled(const Endpoint& endpoint) = 0;
  /// From now on this broker votes, but does not stand for election.
  virtual void retire() = 0;

  /// Only on the leader. Success means that the broker is joining; it votes once it has caught up.
  virtual void add_voter(const VoterAddress& voter, Callback<Status> done) = 0;
  /// Only on the leader, which cannot remove itself.
  virtual void remove_voter(BrokerId broker, Callback<Status> done) = 0;
};

}  // namespace regent
