#include "cluster/quorum/stopped_quorum.h"

#include <algorithm>
#include <random>

#include "cluster/base/text.h"
#include "cluster/log/disk/files.h"
#include "cluster/quorum/consensus.h"
#include "cluster/quorum/store_state.h"

namespace regent {
namespace quorum {
namespace {

Result<std::optional<JournalContents>> read_existing(Disk& disk, const std::string& folder) {
  if (failed_with(disk.list(folder), ErrorCode::not_found)) return std::optional<JournalContents>();
  REGENT_ASSIGN(journal, Journal::open(disk, folder));
  return journal->read();
}

/// The last entries may not have been committed, but a leader elected with them would commit them.
Result<StoreState> replay_all(const RaftLog& log) {
  REGENT_ASSIGN(state, decode_state(log.snapshot.data));
  for (const Entry& entry : log.entries) {
    if (entry.changes_members || entry.data.empty()) continue;
    REGENT_ASSIGN(command, decode_command(entry.data));
    (void)state.apply(std::move(command));  // Fenced here exactly as on every voter.
  }
  return std::move(state);
}

std::vector<Member> latest_members(JournalContents& journal) {
  const Consensus::Host idle{.restore = [](ByteView) {}, .random = [] { return 0; }};
  return Consensus({journal.member, {journal.broker, {"stopped"}}}, journal.log, idle).members();
}

}  // namespace
}  // namespace quorum

Result<QuorumReading> read_quorum(Disk& disk, const std::vector<std::string>& folders) {
  using namespace quorum;
  std::vector<JournalContents> journals;
  UuidBits identity;
  for (const std::string& folder : folders) {
    REGENT_ASSIGN(journal, read_existing(disk, folder));
    if (!journal || journal->log.snapshot.data.empty()) continue;
    REGENT_ASSIGN(state, decode_state(journal->log.snapshot.data));
    if (!state.quorum.is_zero() && !identity.is_zero() && state.quorum != identity) {
      return fail(ErrorCode::wrong_cluster,
                  "{} belongs to another quorum than the folders before it", printable(folder));
    }
    if (identity.is_zero()) identity = state.quorum;
    journals.push_back(std::move(*journal));
  }
  if (journals.empty()) {
    return fail(ErrorCode::not_found, "there is no metadata in {}", printable(join(folders, ", ")));
  }

  JournalContents& best =
      *std::ranges::max_element(journals, {}, [](const auto& it) { return it.log.tip(); });
  REGENT_ASSIGN(state, replay_all(best.log));
  QuorumReading reading{state.seat.epoch, std::move(state.contents)};
  for (const Member& member : latest_members(best)) {
    if (!member.votes) continue;
    reading.voters.push_back(member.address.broker);
    if (std::ranges::count(journals, member.id, &JournalContents::member) > 0) {
      reading.read.push_back(member.address.broker);
    }
  }
  std::ranges::sort(reading.voters);
  std::ranges::sort(reading.read);
  return reading;
}

Status import_into_quorum(Disk& disk, const std::string& folder, BrokerId broker,
                          ControllerEpoch epoch, StoreContents contents, bool dry_run) {
  using namespace quorum;
  const auto check_empty = [&](const std::optional<JournalContents>& found) -> Status {
    if (!found || found->log.snapshot.data.empty()) return {};
    return fail(ErrorCode::already_exists, "the quorum's folder {} holds metadata already",
                printable(folder));
  };
  if (dry_run) {
    REGENT_ASSIGN(found, read_existing(disk, folder));
    return check_empty(found);
  }
  REGENT_ASSIGN(journal, Journal::open(disk, folder));
  REGENT_ASSIGN(found, journal->read());
  REGENT_TRY(check_empty(found));
  std::random_device device;
  JournalContents imported{broker,
                           new_member_id(std::uniform_int_distribution<std::uint64_t>()(device))};
  imported.log.snapshot.data = encode(StoreState{.seat = {epoch}, .contents = std::move(contents)});
  return journal->rewrite(imported);
}

}  // namespace regent
