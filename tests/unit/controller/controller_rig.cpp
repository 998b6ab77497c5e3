#include "tests/unit/controller/controller_rig.h"

namespace regent {

ControllerRig::ControllerRig(int brokers) {
  run([](Draft& draft) { finish_earlier_decisions(draft, BrokerId{1}, {}, Reason::seat_empty); });
  for (int broker = 1; broker <= brokers; ++broker) start(broker, Disk::wiped);
}

void ControllerRig::run(const std::function<void(Draft&)>& decision) {
  Draft draft(state, settings_, now_, {1, ++last_id_});
  decision(draft);
  if (draft.touched_moves()) advance_jobs(draft);
  for (Step& step : draft.take_steps()) steps.push_back(std::move(step));
}

void ControllerRig::create(const std::vector<BrokerList>& assignment, int min_isr) {
  const ConfigMap configs{{"min.insync.replicas", std::to_string(min_isr)}};
  REQUIRE(ask(CreateTopic{.topic = "t", .assignment = assignment, .configs = configs}).ok());
}

void ControllerRig::crash(std::initializer_list<int> brokers) {
  std::map<BrokerId, Reason> absent;
  for (const BrokerId broker : ids(brokers)) absent[broker] = Reason::crash;
  run([&](Draft& draft) { update_membership(draft, absent, {}); });
}

void ControllerRig::start(int broker, Disk disk) {
  const BrokerRecord* known = metadata().broker(BrokerId{broker});
  Registration registration{{.id = BrokerId{broker}, .run = {{2, ++last_id_}}}};
  registration.broker.disk = disk == Disk::wiped ? DiskId{{3, last_id_}} : known->disk;
  if (disk == Disk::intact) registration.intact_runs.push_back(known->run);
  registration.intact_runs.push_back(registration.broker.run);
  run([&](Draft& draft) { update_membership(draft, {}, {registration}); });
}

void ControllerRig::propose(const BrokerList& isr, PartitionIndex index) {
  IsrProposal proposal{key(index), partition(index).version};
  for (const BrokerId member : isr) {
    proposal.isr.push_back({member, metadata().broker(member)->incarnation});
  }
  report(raw(*partition(index).leader), proposal);
}

void ControllerRig::report_log(int broker, int last_epoch, Offset end_offset) {
  report(broker, LogReport{key(), partition().leader_epoch, {LeaderEpoch{last_epoch}, end_offset}});
}

void ControllerRig::report(int broker, const Report& report) {
  run([&](Draft& draft) { take_report(draft, BrokerId{broker}, report); });
}

void ControllerRig::wait(Duration time) {
  now_ += time;
  run([](Draft& draft) {
    expire_configs(draft, draft.now());
    retry_elections(draft);
  });
}

std::string ControllerRig::show(PartitionIndex index) const {
  const PartitionState& shown = partition(index);
  std::string text = fmt::format("leader={}", shown.leader ? raw(*shown.leader) : -1);
  if (!shown.isr.empty()) text += " isr=" + to_string(shown.isr);
  if (!shown.elr.empty()) text += " elr=" + to_string(shown.elr);
  if (!shown.last_known_elr.empty()) text += " known=" + to_string(shown.last_known_elr);
  return text;
}

HistoryEvent ControllerRig::last_event(EventKind kind) const {
  HistoryEvent last;
  for (const Step& step : steps) {
    for (const HistoryEvent& event : step.events) {
      if (event.kind == kind) last = event;
    }
  }
  return last;
}

}  // namespace regent
