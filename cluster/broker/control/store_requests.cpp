// ActiveController's part in the admin requests that concern the store rather than the metadata.

#include "cluster/broker/control/active_controller.h"
#include "cluster/controller/voters.h"
#include "cluster/store/quorum_control.h"

namespace regent {

void ActiveController::run(const AddVoter& request, const Principal& by,
                           const AdminResponder& respond) {
  Result<Done> allowed = check_voter_change(state_.metadata, request);
  if (!allowed) return respond(allowed.error());
  if (request.dry_run) return respond(AdminReply(*allowed));
  context_.store.quorum()->add_voter(
      {request.broker, state_.metadata.broker(request.broker)->endpoint},
      after_voter_change({Reason::admin_request, request.broker, by.name}, "added to the quorum",
                         *allowed, respond));
}

void ActiveController::run(const RemoveVoter& request, const Principal& by,
                           const AdminResponder& respond) {
  Result<Done> allowed = check_voter_change(state_.metadata, request);
  if (!allowed) return respond(allowed.error());
  if (request.dry_run) return respond(AdminReply(*allowed));
  if (request.broker == context_.self()) {
    respond(fail(ErrorCode::no_controller,
                 "Nothing was changed yet: broker {} leads the quorum, and is handing that over. "
                 "Ask again.",
                 request.broker));
    return context_.store.quorum()->hand_over([] {});
  }
  context_.store.quorum()->remove_voter(
      request.broker, after_voter_change({Reason::admin_request, request.broker, by.name},
                                         "removed from the quorum", *allowed, respond));
}

Callback<Status> ActiveController::after_voter_change(const Cause& cause, std::string detail,
                                                      Done reply, AdminResponder respond) {
  return lifetime_.guard([this, cause, detail = std::move(detail), reply = std::move(reply),
                          respond = std::move(respond)](const Status& changed) {
    if (!changed) return respond(changed.error());
    // The change stands even if its line of history is lost.
    decide_now([&](Draft& draft) { draft.note(draft.event(EventKind::broker, cause, detail)); },
               [respond, reply](const Status&) { respond(AdminReply(reply)); });
  });
}

void ActiveController::run(const CopyMetadata& request, const Principal& by,
                           const AdminResponder& respond) {
  // A copy without them would restore a cluster into which nobody can log in.
  if (!by.is_super_user && !state_.metadata.credentials.empty()) {
    return respond(fail(ErrorCode::not_authorized,
                        "The metadata holds SCRAM credentials, so only super.users may copy it."));
  }
  // Copy from memory, because a load would hold up commits for seconds on some stores.
  const auto decided = std::make_shared<StoredMetadata>(StoredMetadata{state_.metadata});
  committer_->add({}, [this, decided, request, respond](const Status& committed) {
    if (!committed) return respond(committed.error());
    if (request.history) decided->history = history_;
    const auto copy = std::make_shared<MetadataCopy>(MetadataCopy{epoch()});
    context_.loop.offload(
        [decided, copy] {
          for (auto& [key, value] : encode_metadata(decided->metadata, decided->history)) {
            copy->values.push_back({key, std::move(value)});
          }
        },
        [respond, copy] { respond(AdminReply(std::move(*copy))); });
  });
}

}  // namespace regent
