#include "cluster/store/open_store.h"

#include <algorithm>
#include <set>

#include "cluster/store/store_rules.h"
#include "cluster/store/zookeeper_layout.h"
#include "cluster/store/zookeeper_presence.h"
#include "cluster/store/zookeeper_tree.h"

namespace regent {
namespace {

/// How many later writes may pass before one whose reply was lost can no longer be recognised.
constexpr int remembered_writers = 16;
/// Only a broker that is not the controller can have its load overtaken by commits.
constexpr int load_attempts = 3;

class ZooKeeperBackend final : public StoreBackend {
 public:
  ZooKeeperBackend(const ZooKeeperAddress& address, Duration session_timeout, UuidBits random)
      : client_(address.servers, session_timeout, address.digest),
        layout_(client_, address.chroot),
        tree_(client_, address.chroot),
        presence_(client_, layout_.presence),
        last_token_(random) {}

  const Descriptor& change_event() const override { return client_.change_event(); }
  void interrupt() override { client_.interrupt(); }
  BrokerList take_expired() override { return presence_.take_expired(); }
  std::optional<Seat> seat() const override {
    return reading_ ? std::optional(reading_->seat) : std::nullopt;
  }

  void announce(const SeatHolder& broker) override {
    presence_.announce(broker);
    settled_ = false;
  }

  Status refresh(Instant deadline) override {
    if (client_.take_news()) settled_ = false;
    const bool was_settled = std::exchange(settled_, false);
    if (was_settled) {
      // Only check the connection, since the watches would have reported any change.
      verified_session_.reset();
      REGENT_TRY(ensure_session(deadline));
    } else {
      REGENT_TRY(read_seat(deadline));
      REGENT_TRY(presence_.refresh(deadline));
    }
    settled_ = true;
    return {};
  }

  Result<Seat> change_seat(const SeatRule& rule, Instant deadline) override {
    Seat changed;
    const auto build = [&](GuardNode& guard) -> Result<Writes> {
      REGENT_ASSIGN(seat, rule(reading_->seat));
      changed = seat;
      guard.epoch = seat.epoch;
      guard.challenged = seat.challenged;
      guard.answered = seat.answered;
      return seat_writes(seat);
    };
    const Status written =
        write_once(&SeatReading::seat_guard, layout_.seat_guard, build, deadline);
    current_ = false;
    REGENT_TRY(written);
    return changed;
  }

  Status commit(ControllerEpoch epoch, const std::vector<StoreWrite>& writes,
                Instant deadline) override {
    ZooKeyTree::Plan plan;
    std::int32_t planned_at = 0;
    const auto build = [&](GuardNode& guard) -> Result<Writes> {
      REGENT_TRY(check_held(reading_->seat, epoch));
      guard.epoch = epoch;
      planned_at = reading_->commit_guard.version;
      // Clear tree_version_, so that a retry does not trust a cache that may have failed this try.
      if (std::exchange(tree_version_, std::nullopt) != planned_at) tree_.forget();
      REGENT_ASSIGN(planned, tree_.plan(writes, deadline));
      plan = std::move(planned);
      Writes all = std::move(plan.writes);
      all.insert(all.begin(), {epoch_check(), {ZooWrite::Kind::check, layout_.controller}});
      return all;
    };
    REGENT_TRY(write_once(&SeatReading::commit_guard, layout_.commit_guard, build, deadline));
    tree_.remember(plan);
    tree_version_ = planned_at + 1;
    return {};
  }

  Result<StoreContents> load(const Task& progress, Instant deadline) override {
    REGENT_TRY(read_seat(deadline));
    for (int attempt = 0; attempt < load_attempts; ++attempt) {
      const std::int32_t before = reading_->commit_guard.version;
      tree_version_.reset();
      REGENT_ASSIGN(contents, tree_.load(progress, MetadataStore::operation_deadline));
      REGENT_TRY(read_seat(std::chrono::steady_clock::now() + MetadataStore::operation_deadline));
      if (reading_->commit_guard.version != before) continue;
      tree_version_ = before;
      return std::move(contents);
    }
    return fail(ErrorCode::store_unavailable, "the metadata in {} kept changing while it was read",
                client_.name());
  }

 private:
  using Writes = std::vector<ZooWrite>;
  /// Gives the operations for the latest reading, and updates the guard that will go with them.
  using Builder = std::function<Result<Writes>(GuardNode&)>;

  UuidBits new_token() {
    ++last_token_.low;
    return last_token_;
  }

  ZooWrite epoch_check() const {
    return {ZooWrite::Kind::check, layout_.controller_epoch, "", reading_->epoch_version};
  }

  /// Replaces a session that has ended, giving up its seat even while no server can be told.
  Status ensure_session(Instant deadline) {
    const std::int64_t before = client_.session();
    Status renewed = client_.renew_if_ended();
    if (before != 0 && client_.session() != before) {
      abandoned_sessions_.insert(before);
      if (reading_ && reading_->holder_session == before) reading_->seat.holder.reset();
    }
    if (!renewed || verified_session_ == client_.session()) return renewed;
    REGENT_TRY(layout_.open(new_token(), deadline));
    verified_session_ = client_.session();
    return {};
  }

  Status read_seat(Instant deadline) {
    current_ = false;
    REGENT_TRY(ensure_session(deadline));
    while (true) {
      Result<SeatReading> found = layout_.read_seat(deadline);
      if (!found) {
        verified_session_.reset();
        return found.error();
      }
      SeatReading& reading = *found;
      if (reading_ && reading.seat.epoch < reading_->seat.epoch) {
        verified_session_.reset();
        return fail(ErrorCode::store_unavailable,
                    "{} has gone back from controller epoch {} to {}, as if restored from a backup",
                    client_.name(), reading_->seat.epoch, reading.seat.epoch);
      }
      const bool abandoned = abandoned_sessions_.contains(reading.holder_session);
      if (abandoned) reading.seat.holder.reset();
      reading_ = std::move(reading);
      if (!abandoned) break;
      // A restarted server revives old sessions. The epoch check protects a successor's node.
      REGENT_TRY(
          client_.write({epoch_check(), {ZooWrite::Kind::erase, layout_.controller}}, deadline));
    }
    abandoned_sessions_.clear();
    current_ = true;
    return {};
  }

  Writes seat_writes(const Seat& next) const {
    const Seat& seat = reading_->seat;
    if (next.epoch == seat.epoch && next.holder) {
      return {epoch_check(), {ZooWrite::Kind::check, layout_.controller}};
    }
    // Set the epoch node on a resignation too: its version, not its value, fences commits.
    Writes writes{{ZooWrite::Kind::set, layout_.controller_epoch, std::to_string(raw(next.epoch)),
                   reading_->epoch_version}};
    if (seat.holder) writes.push_back({ZooWrite::Kind::erase, layout_.controller});
    if (next.holder) {
      const auto& [broker, endpoint] = *next.holder;
      writes.push_back({ZooWrite::Kind::create_ephemeral, layout_.controller,
                        encode_node(BrokerNode{broker, endpoint.host, endpoint.port})});
    }
    return writes;
  }

  /// Retries a write safely. Each attempt sets a guard node at the version that was read, so at
  /// most one takes effect, even if it arrives late. The token in the node shows whether one did.
  Status write_once(Guard SeatReading::* which, const std::string& path, const Builder& build,
                    Instant deadline) {
    const UuidBits token = new_token();
    std::optional<std::int32_t> in_doubt;  // The version that an unanswered attempt expected.
    const auto give_up = [&](const Error& error) -> Status {
      if (!in_doubt) return error;
      return fail(ErrorCode::outcome_unknown, "a write was not confirmed: {}", error.message);
    };

    for (bool must_read = !current_;; must_read = true) {
      if (in_doubt) client_.await_connection(deadline);
      if (const Status read = must_read ? read_seat(deadline) : Status(); !read) {
        return give_up(read.error());
      }
      Guard guard = (*reading_).*which;
      if (std::ranges::count(guard.writers, token) > 0) return {};
      if (in_doubt && guard.version - *in_doubt > remembered_writers) {
        return give_up(fail(ErrorCode::failed, "many others have written since"));
      }

      Result<Writes> writes = build(guard);
      if (!writes && writes.error().code == ErrorCode::fenced) {
        if (must_read) return writes.error();
        continue;
      }
      if (!writes) return give_up(writes.error());
      if (std::ssize(guard.writers) >= remembered_writers)
        guard.writers.erase(guard.writers.begin());
      guard.writers.push_back(token);
      writes->push_back({ZooWrite::Kind::set, path, encode_node<GuardNode>(guard), guard.version});

      const Result<ZooOutcome> outcome = client_.write(*std::move(writes), deadline);
      if (!outcome) return give_up(outcome.error());
      if (*outcome == ZooOutcome::unanswered) in_doubt = guard.version;
      if (*outcome == ZooOutcome::done) {
        ++guard.version;
        (*reading_).*which = std::move(guard);
        return {};
      }
    }
  }

  ZooClient client_;
  ZooLayout layout_;
  ZooKeyTree tree_;
  ZooPresence presence_;
  UuidBits last_token_;

  std::optional<SeatReading> reading_;
  bool current_ = false;  ///< A write may be tried on reading_; its conditions catch the rest.
  bool settled_ = false;  ///< The watches are set, and none has fired.
  std::optional<std::int32_t> tree_version_;      ///< The commit up to which tree_ remembers.
  std::optional<std::int64_t> verified_session_;  ///< The session that verified the tree is ours.
  std::set<std::int64_t> abandoned_sessions_;
};

}  // namespace

std::unique_ptr<StoreBackend> open_zookeeper(const ZooKeeperAddress& address,
                                             Duration session_timeout, UuidBits random) {
  return std::make_unique<ZooKeeperBackend>(address, session_timeout, random);
}

}  // namespace regent
