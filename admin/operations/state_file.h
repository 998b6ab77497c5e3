#pragma once

// The files in which a workflow notes what a second run needs, and the cluster cannot tell it.

#include <memory>
#include <nlohmann/json_fwd.hpp>

#include "cluster/base/result.h"
#include "cluster/sys/descriptor.h"

namespace regent {

/// The right to write a state file, held through a lock on FILE.lock until it is destroyed.
class StateFile {
 public:
  /// Fails as in_use if another `workflow`, such as "roll", holds the lock.
  static Result<std::unique_ptr<StateFile>> lock(const std::string& path,
                                                 std::string_view workflow);
  StateFile(std::string path, Descriptor lock) : path_(std::move(path)), lock_(std::move(lock)) {}
  StateFile(const StateFile&) = delete;
  StateFile& operator=(const StateFile&) = delete;
  ~StateFile();

  // Both are atomic and durable.
  Status save(const nlohmann::ordered_json& document) const;
  Status remove() const;

 private:
  std::string path_;
  Descriptor lock_;
};

/// `named` if there is one, and otherwise the workflow's file in the user's state folder.
Result<std::string> state_file_path(const std::optional<std::string>& named,
                                    std::string_view workflow, std::string_view cluster_id);

/// The keys that say whose state a document is: WORKFLOW_state_version and cluster_id.
struct StateHeading {
  std::string_view workflow;
  std::int32_t version = 0;
  std::string cluster_id;

  /// The heading's keys, followed by those of `contents`.
  nlohmann::ordered_json above(const nlohmann::ordered_json& contents) const;
  /// Gives the file's document to `parse`, unless the file is missing or empty. A file with
  /// another heading is refused.
  Status read(const std::string& path,
              const std::function<Status(const nlohmann::ordered_json&)>& parse) const;
};

}  // namespace regent
