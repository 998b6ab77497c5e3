#include "cluster/store/open_store.h"

#include <sys/inotify.h>

#include <limits>
#include <thread>

#include "cluster/base/logging.h"
#include "cluster/base/text.h"
#include "cluster/store/commit_directory.h"
#include "cluster/store/store_rules.h"

namespace regent {
namespace {

using CommitFolder = CommitDirectory::CommitFolder;

/// Bounds the directory, and the time of a load, when commits are large.
constexpr std::int64_t bytes_per_snapshot = 16 * mebibyte;

/// A number can be linked a second time once a snapshot has replaced its commit, by a writer that
/// was frozen meanwhile. So whatever is read or linked counts only if no snapshot covers it
/// afterwards; a snapshot always exists before the commits that it covers are removed.
class EmbeddedBackend final : public StoreBackend {
 public:
  explicit EmbeddedBackend(CommitDirectory directory) : directory_(std::move(directory)) {}

  /// Reads every file, so that damage stops a broker when it starts rather than in a failover.
  Status verify() {
    REGENT_ASSIGN(last_listed, directory_.newest(CommitFolder::commits));
    REGENT_TRY(catch_up());
    if (head_.number < last_listed) return missing(head_.number + 1);
    if (!watch()) {
      log_warning(
          "cannot watch {} for changes, so replacing a controller will take a few seconds; raise "
          "fs.inotify.max_user_instances and max_user_watches",
          directory_.path().string());
    }
    return {};
  }

  const Descriptor& change_event() const override { return inotify_; }
  std::optional<Seat> seat() const override { return head_.seat; }

  Status refresh(Instant /*deadline*/) override {
    watch();  // Watch again each time: a directory restored from a copy has lost its watch.
    REGENT_TRY(catch_up());
    REGENT_TRY(directory_.check_writable(write_failed_));
    write_failed_ = false;
    return {};
  }

  Result<Seat> change_seat(const SeatRule& rule, Instant deadline) override {
    return append(rule, {}, deadline);
  }

  Status commit(ControllerEpoch epoch, const std::vector<StoreWrite>& writes,
                Instant deadline) override {
    const auto fence = [epoch](const Seat& seat) -> Result<Seat> {
      REGENT_TRY(check_held(seat, epoch));
      return seat;
    };
    REGENT_TRY(append(fence, writes, deadline));
    return {};
  }

  Result<StoreContents> load(const Task& progress, Instant /*deadline*/) override {
    REGENT_TRY(catch_up());
    const std::int64_t last = head_.number;
    REGENT_ASSIGN(state, replay({}, last, true, progress));
    if (state.head.number < last) return missing(state.head.number + 1);
    return std::move(state.contents);
  }

 private:
  struct Head {
    std::int64_t number = 0;
    Seat seat;
  };
  struct State {
    Head head;
    StoreContents contents;
  };

  bool watch() {
    return ::inotify_add_watch(inotify_.number(), directory_.path_of(CommitFolder::commits).c_str(),
                               IN_CREATE) >= 0;
  }

  Error missing(std::int64_t number, ErrorCode code = ErrorCode::corrupt) const {
    return fail(code, "commit {} is missing from the metadata directory {}", number,
                printable(directory_.path().string()));
  }

  /// Applies one file to `state`, and says whether it exists.
  Result<bool> apply(CommitFolder shelf, std::int64_t number, bool with_contents,
                     State& state) const {
    REGENT_ASSIGN(record, directory_.read(shelf, number));
    if (!record) return false;
    state.head = {number, record->seat};
    if (with_contents) apply_writes(state.contents, std::move(record->writes));
    return true;
  }

  /// Reads on from `start` up to commit `last` or the first gap. A snapshot may take it further.
  Result<State> replay(const Head& start, std::int64_t last, bool with_contents,
                       const Task& progress = {}) const {
    REGENT_ASSIGN(snapshot, directory_.newest(CommitFolder::snapshots));
    while (true) {
      State state{start};
      bool found = true;
      if (snapshot > start.number) {
        REGENT_ASSIGN(exists, apply(CommitFolder::snapshots, snapshot, with_contents, state));
        found = exists;
      }
      while (found && state.head.number < last) {
        if (progress) progress();
        REGENT_ASSIGN(exists,
                      apply(CommitFolder::commits, state.head.number + 1, with_contents, state));
        found = exists;
      }
      REGENT_ASSIGN(afterwards, directory_.newest(CommitFolder::snapshots));
      if (std::exchange(snapshot, afterwards) == afterwards) return state;
    }
  }

  Status catch_up() {
    REGENT_TRY(directory_.check_identity());
    if (head_.number > 0 && !directory_.has(CommitFolder::commits, head_.number)) {
      REGENT_ASSIGN(snapshot, directory_.newest(CommitFolder::snapshots));
      // The store is being removed, or is an older copy. Writing to it would fork the history.
      if (snapshot < head_.number) return missing(head_.number, ErrorCode::store_unavailable);
    }
    REGENT_ASSIGN(state, replay(head_, std::numeric_limits<std::int64_t>::max(), false));
    head_ = state.head;
    return {};
  }

  Result<Seat> append(const SeatRule& rule, const std::vector<StoreWrite>& writes,
                      Instant deadline) {
    while (std::chrono::steady_clock::now() < deadline) {
      REGENT_TRY(catch_up());
      REGENT_ASSIGN(seat, rule(head_.seat));
      if (seat == head_.seat && writes.empty()) return seat;

      const CommitRecord record{directory_.store_id(), head_.number + 1, seat, writes};
      const Result<bool> won = directory_.add(CommitFolder::commits, record);
      write_failed_ = !won;
      REGENT_TRY(won);
      if (!*won) continue;
      REGENT_TRY(confirm(record));
      return seat;
    }
    return fail(ErrorCode::store_unavailable, "the metadata directory {} is too slow or too busy",
                printable(directory_.path().string()));
  }

  Status confirm(const CommitRecord& linked) {
    const auto snapshot = directory_.newest(CommitFolder::snapshots);
    if (!snapshot) return Error{ErrorCode::outcome_unknown, snapshot.error().message};
    if (*snapshot >= linked.number) {
      return fail(ErrorCode::outcome_unknown,
                  "other brokers took the metadata store past commit {} while this one stalled",
                  linked.number);
    }
    head_ = {linked.number, linked.seat};
    for (const auto& [key, value] : linked.writes) {
      bytes_written_ += std::ssize(key) + (value ? std::ssize(*value) : 0);
    }
    if (head_.number % commits_per_snapshot == 0 || bytes_written_ >= bytes_per_snapshot) {
      start_snapshot(head_.number - commits_after_snapshot);
    }
    return {};
  }

  /// Runs on its own thread, as removing the old files can take longer than a failover should.
  void start_snapshot(std::int64_t number) {
    bytes_written_ = 0;
    if (snapshotter_.joinable()) snapshotter_.join();
    snapshotter_ = std::jthread([this, number] {
      if (const Status made = make_snapshot(number); !made) {
        log_warning("the metadata store made no snapshot: {}", made.error().message);
      }
    });
  }

  /// Touches nothing but the directory.
  Status make_snapshot(std::int64_t number) const {
    REGENT_ASSIGN(newest, directory_.newest(CommitFolder::snapshots));
    if (newest >= number) return {};
    REGENT_ASSIGN(state, replay({}, number, true));
    if (state.head.number < number) return missing(state.head.number + 1);
    CommitRecord snapshot{directory_.store_id(), state.head.number, state.head.seat};
    for (auto& [key, value] : state.contents) snapshot.writes.push_back({key, std::move(value)});
    // If another broker linked the snapshot first it may not be durable, so that broker cleans up.
    REGENT_ASSIGN(added, directory_.add(CommitFolder::snapshots, snapshot));
    if (added) directory_.remove_covered_by(snapshot.number);
    return {};
  }

  const CommitDirectory directory_;
  Descriptor inotify_{::inotify_init1(IN_CLOEXEC | IN_NONBLOCK)};
  Head head_;
  bool write_failed_ = false;
  std::int64_t bytes_written_ = 0;
  std::jthread snapshotter_;
};

}  // namespace

Result<std::unique_ptr<StoreBackend>> open_embedded(const std::filesystem::path& directory,
                                                    UuidBits random) {
  REGENT_ASSIGN(files, CommitDirectory::open(directory, random));
  auto backend = std::make_unique<EmbeddedBackend>(std::move(files));
  REGENT_TRY(backend->verify());
  return std::unique_ptr<StoreBackend>(std::move(backend));
}

}  // namespace regent
