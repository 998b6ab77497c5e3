#pragma once

// How a cluster differs from its files, and the requests that end that, in a safe order. It is
// worked out from the two alone, so after any of its steps a new comparison gives the rest.

#include "admin/desired/present_state.h"
#include "admin/desired/pruning.h"
#include "cluster/model/admin_requests.h"

namespace regent {

REGENT_ENUM(DifferenceKind, topic, config, partitions, replicas, placement, acl, password, quota)
REGENT_ENUM(DifferenceAction, add, change, remove)

// clang-format off
REGENT_ENUM(DifferenceState,
  planned, done,
  under_way,       // its replicas are moving
  kept,            // the files lack it, but it may not be removed
  needs_password,
  refused)         // a fault says why
// clang-format on

struct Difference {
  DifferenceKind kind = DifferenceKind::topic;
  DifferenceAction action = DifferenceAction::change;
  DifferenceState state = DifferenceState::planned;
  std::string name;  ///< The topic, the principal, or whom a quota is for.
  std::string key;   ///< Of a config or a quota, or a password's mechanism.
  std::optional<std::string> from;
  std::optional<std::string> to;
  std::optional<Acl> acl;
  std::optional<std::string> source;  ///< The file and line that ask for it.
  std::optional<std::string> prune;   ///< If it is kept, a value of --prune that would remove it.
  // For replicas and placement. The bytes are none if a size is unknown.
  std::optional<std::int64_t> copies;
  std::optional<std::int64_t> bytes_to_copy;
  /// For partitions: the share of keys that hashing then sends to another partition.
  std::optional<double> keys_moved;
  REGENT_FIELDS(kind, action, state, name, key, from, to, acl, source, prune, copies, bytes_to_copy,
                keys_moved)
};

/// In the order in which they are carried out.
enum class ApplyPhase {
  /// Denials go with the grants, so that no grant is ever wider than the files say.
  new_acls,
  quotas,
  new_topics,
  configs,
  growth,
  /// Whoever can log in finds its rights, its limits and its topics in place.
  passwords,
  /// Access goes before its topic, or a client could create that again. Denials and quotas outlast
  /// what they restrain.
  removed_passwords,
  removed_grants,
  removed_topics,
  removed_denials,
  removed_quotas,
  /// Moves may take hours, so nothing else waits for them but what has to.
  moves,
  /// A higher min ISR, and new partitions, which take their factor from the others.
  after_moves,
};

struct ApplyStep {
  ApplyPhase phase = ApplyPhase::configs;
  AdminRequest request;                  ///< A new password is still to be filled in.
  std::vector<std::size_t> differences;  ///< The positions of those that it ends.
  FileLine where;
};

void make_dry_run(AdminRequest& request);

struct CompareOptions {
  Pruning pruning;
  std::set<CredentialId> known_passwords;
  std::vector<NamePattern> reset_passwords;  ///< Users whose passwords are set though they exist.
  std::optional<std::string> own_principal;  ///< Whom the cluster takes this client for.
  // For the moves, in place of the lowest limits that the moving topics' files give.
  std::optional<std::int64_t> throttle;
  std::optional<std::int32_t> max_concurrent;
  bool beside_other_moves = false;
};

struct Comparison {
  std::vector<Difference> differences;
  /// By phase. The one step of `moves` has only those that are yet to start, which may be none.
  std::vector<ApplyStep> steps;
  std::vector<Assignment> moves_under_way;
  /// Partitions that are in place, and that an interrupted run may have left throttled.
  std::vector<TopicPartition> left_throttled;
  /// The topics and principals that the files do not mention. They are no drift.
  std::vector<std::string> other_topics;
  std::vector<std::string> other_principals;
  /// Config keys that the rules had a remark on, and that the cluster should be asked about.
  std::set<std::string> doubtful_keys;
  std::vector<std::string> warnings;
  std::vector<Error> gaps;  ///< What could not be compared, though no step depends on it.
  FileFaults faults;        ///< If there is any, no step may be taken.

  std::int64_t count(DifferenceState state) const;
  /// Adds a difference, and gives its position.
  std::size_t add(Difference difference, const FileLine& where = {});
};

/// Checks each step by the snapshot's rules, on the cluster as the earlier steps will leave it. The
/// time that takes grows with the topics plus the changes. `present` should have statuses.
Comparison compare(const DesiredState& desired, const PresentState& present,
                   CompareOptions options);

// Its two halves. Each adds its steps in any order.
void compare_topics(const DesiredState& desired, const PresentState& present,
                    CompareOptions& options, Comparison& comparison);
void compare_access(const DesiredState& desired, const PresentState& present,
                    CompareOptions& options, Comparison& comparison);

}  // namespace regent
