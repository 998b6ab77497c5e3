// ActiveController's part in the admin requests that concern the store rather than the metadata.

#include "cluster/broker/control/active_controller.h"
#include "cluster/controller/voters.h"
#include "cluster/store/quorum_control.h"

namespace regent {

Metadata ActiveController::known_with_quorum() const {
  Metadata metadata = known();
  metadata.quorum = context_.store.health().quorum;
  return metadata;
}

void ActiveController::run(AddVoter request, const AdminCaller& caller) {
  const AdminResponder& respond = caller.respond;
  Result<Done> allowed = check_voter_change(known_with_quorum(), request);
  if (!allowed) return respond(allowed.error());
  if (request.dry_run) return respond(AdminReply(*allowed));
  context_.store.quorum()->add_voter(
      {request.broker, known().broker(request.broker)->endpoint},
      after_voter_change({Reason::admin_request, request.broker, caller.principal.name},
                         "added to the quorum", *allowed, respond));
}

void ActiveController::run(RemoveVoter request, const AdminCaller& caller) {
  const AdminResponder& respond = caller.respond;
  Result<Done> allowed = check_voter_change(known_with_quorum(), request);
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
      request.broker,
      after_voter_change({Reason::admin_request, request.broker, caller.principal.name},
                         "removed from the quorum", *allowed, respond));
}

Callback<Status> ActiveController::after_voter_change(const Cause& cause, std::string detail,
                                                      Done reply, AdminResponder respond) {
  return lifetime_.guard([this, cause, detail = std::move(detail), reply = std::move(reply),
                          respond = std::move(respond)](const Status& changed) {
    if (!changed) return respond(changed.error());
    // The change stands even if its line of history is lost.
    decider_->add(
        {.decide = [cause, detail](
                       Draft& draft) { draft.note(draft.event(EventKind::broker, cause, detail)); },
         .done = [respond, reply](const Status&) { respond(AdminReply(reply)); }});
  });
}

void ActiveController::run(CopyMetadata request, const AdminCaller& caller) {
  // Copy from memory, because a load would hold up commits for seconds on some stores.
  const auto decided = std::make_shared<StoredMetadata>();
  const auto read = [decided, request](const Metadata& metadata, const Decider::History& history) {
    decided->metadata = metadata;
    if (request.history) decided->history = history;
  };
  const auto done = [this, decided, caller](const Status& committed) {
    if (!committed) return caller.respond(committed.error());
    // A copy without them would restore a cluster into which nobody can log in.
    if (!caller.principal.is_super_user && !decided->metadata.credentials.empty()) {
      return caller.respond(
          fail(ErrorCode::not_authorized,
               "The metadata holds SCRAM credentials, so only super.users may copy it."));
    }
    const auto copy = std::make_shared<MetadataCopy>(MetadataCopy{epoch()});
    context_.loop.compute(
        [decided, copy] {
          for (auto& [key, value] : encode_metadata(decided->metadata, decided->history)) {
            copy->values.push_back({key, std::move(value)});
          }
        },
        [respond = caller.respond, copy] { respond(AdminReply(std::move(*copy))); });
  };
  decide_for(caller.session, {.read = read, .done = done});
}

}  // namespace regent
