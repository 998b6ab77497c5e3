#include <algorithm>

#include "cli/broker/offline_requests.h"
#include "cluster/base/text.h"
#include "cluster/controller/stored_metadata.h"
#include "cluster/log/directory/directory_identity.h"
#include "cluster/log/directory/log_folder.h"
#include "cluster/log/disk/files.h"
#include "cluster/log/disk/posix_disk.h"

namespace regent {

Result<DiskCheck> carry_out(const CheckDisks& request) {
  REGENT_ASSIGN(stored, decode_metadata(request.exported));
  const Metadata& exported = stored.metadata;
  const std::unique_ptr<Disk> disk = make_posix_disk();
  const BrokerRecord* record = exported.broker(request.broker);
  DiskCheck check;
  for (const std::string& directory : request.log_dirs) {
    const auto entries = disk->list(directory);
    if (failed_with(entries, ErrorCode::not_found)) continue;
    REGENT_TRY(entries);
    REGENT_ASSIGN(identity, read_identity(*disk, directory));
    if (!identity || identity->cluster_id.empty()) continue;
    if (identity->cluster_id != exported.cluster.id) {
      return fail(
          ErrorCode::wrong_cluster, "log directory {} belongs to cluster {}, but the export to {}",
          printable(directory), printable(identity->cluster_id), printable(exported.cluster.id));
    }
    // Being admitted makes a broker forget its earlier runs.
    check.ran_since = check.ran_since || record == nullptr ||
                      std::ranges::count(identity->intact_runs, record->run) == 0;
    for (const DirectoryEntry& entry : *entries) {
      const std::optional<PartitionIndex> index = partition_of_folder(entry);
      if (!index) continue;
      const std::string folder = path_in(directory, entry.name);
      REGENT_ASSIGN(topic, read_topic_id(*disk, folder));
      if (!topic) continue;  // Such a folder is set aside, not deleted.
      if (exported.can_return(*topic)) check.deleted_folders.push_back(folder);
      const PartitionState* state = exported.partition(PartitionKey{*topic, *index});
      if (state == nullptr ? !exported.deleted.contains(*topic)
                           : !contains(state->replicas, request.broker)) {
        check.doomed_folders.push_back(folder);
      }
    }
  }
  return check;
}

}  // namespace regent
