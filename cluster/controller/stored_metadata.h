#pragma once

// How metadata and history are laid out as keys and JSON values. docs/stores.md lists the keys.

#include <deque>

#include "cluster/controller/draft.h"
#include "cluster/model/store_write.h"

namespace regent {

/// Every value carries a "format", and one greater than this is refused. The cluster's record has
/// the feature level there, which keeps an older release from becoming the controller.
inline constexpr int metadata_format = newest_level;

struct StoredMetadata {
  Metadata metadata;
  std::deque<HistoryEvent> history;
  std::int64_t first_history_page = 0;
  /// Keys left by a creation or removal that was committed only in part.
  std::vector<std::string> orphan_keys;
};

/// Errors are corrupt or newer_format, and name the key.
Result<StoredMetadata> decode_metadata(const StoreContents& contents);

/// The inverse of decode_metadata(): the contents of a store that holds exactly this.
StoreContents encode_metadata(const Metadata& metadata, const std::deque<HistoryEvent>& history);

/// Replaces the cluster's record, and leaves the rest as it is.
void store_cluster_record(StoreContents& contents, const ClusterRecord& cluster);

using Commit = std::vector<StoreWrite>;

/// Turns a controller's steps into commits, remembering where its history has got to.
class CommitWriter {
 public:
  /// A commit is closed once it holds `commit_bytes`, or as much as is safe for a store.
  CommitWriter(const StoredMetadata& stored, std::size_t commit_bytes);

  /// To be committed in order. A step's events share a commit with the write that makes it count.
  std::vector<Commit> write(const std::vector<Step>& steps);
  /// Has the next write() begin with these steps.
  void add(const std::vector<Step>& steps);

 private:
  /// `deciding` is the index of the write that makes the step count.
  void add_step(std::vector<StoreWrite> writes, std::size_t deciding,
                const std::vector<HistoryEvent>& events);
  void add_event(const HistoryEvent& event);
  void add_write(StoreWrite write);
  void write_open_page();
  void close_commit();

  std::size_t commit_bytes_;
  std::vector<std::string> orphan_keys_;
  std::int64_t first_page_;
  std::int64_t open_page_;
  std::vector<std::string> open_events_;  ///< Encoded; the page is rewritten as it fills.
  bool open_page_changed_ = false;

  std::vector<Commit> commits_;
  Commit commit_;
  std::size_t bytes_ = 0;
};

}  // namespace regent
