#pragma once

// Everything the controller decides. Each function adds its changes to a Draft; the caller ends
// with advance_jobs(), commits the steps, and only then tells anyone.

#include "cluster/controller/draft.h"
#include "cluster/model/admin_requests.h"

namespace regent {

// takeover.cpp

/// A new controller's first decision: founds the cluster if there is none, and completes whatever
/// its predecessor committed only part of.
void finish_earlier_decisions(Draft& draft, BrokerId controller, std::optional<BrokerId> previous,
                              Reason reason);

// membership.cpp

/// Marks the absent brokers down, along with the earlier runs of those registering, then admits the
/// latter. Brokers that go together all stay eligible where they were the last ISR, and those that
/// come together are elected in assignment order.
void update_membership(Draft& draft, const std::map<BrokerId, Reason>& absent,
                       const std::vector<Registration>& registrations);
Result<StopVerdict> decide(Draft& draft, const StopBrokers& request, const Principal& by);
Result<Drained> decide(Draft& draft, const DrainBroker& request, const Principal& by);
Result<Done> decide(Draft& draft, const ForgetBroker& request, const Principal& by);

// lost_copies.cpp

/// For a broker that restarted and may have lost records: removes it from every ELR.
void distrust_copies(Draft& draft, const BrokerRecord& known, const Registration& registration,
                     const Cause& cause);
/// Reinstates the broker's lost copies whose disk has returned. True if there were any.
bool reinstate_copies(Draft& draft, const Registration& registration);

// reports.cpp

/// `from` must be up, and the report must come from its present incarnation.
void take_report(Draft& draft, BrokerId from, const Report& report);

// elections.cpp

Result<Elections> decide(Draft& draft, const ElectLeaders& request, const Principal& by);
/// The periodic election. It passes over a broker that is only just back from a failure.
void elect_all_preferred(Draft& draft);
/// Looks again at leaderless partitions, whose wait for returning replicas may have run out.
void retry_elections(Draft& draft);

// topics.cpp

Result<TopicLayout> decide(Draft& draft, const CreateTopic& request, const Principal& by);
Result<TopicLayout> decide(Draft& draft, const AddPartitions& request, const Principal& by);

// deleted_topics.cpp

Result<Done> decide(Draft& draft, const DeleteTopics& request, const Principal& by);
Result<TopicLayout> decide(Draft& draft, const UndeleteTopic& request, const Principal& by);
/// Has the brokers remove the logs of a deleted topic, if it could still have come back.
void purge_deleted_topic(Draft& draft, TopicId id, const Cause& cause);
/// Purges deleted topics whose grace has ended, and forgets those that no broker can still hold.
void expire_deleted_topics(Draft& draft, WallTime agreed_time);

// configs.cpp

Result<Done> decide(Draft& draft, const AlterConfigs& request, const Principal& by);
void expire_configs(Draft& draft, WallTime agreed_time);

// job_requests.cpp and jobs.cpp

Result<JobStarted> decide(Draft& draft, const StartReassignment& request, const Principal& by);
Result<Cancelled> decide(Draft& draft, const CancelReassignment& request, const Principal& by);
/// Claims partitions for running jobs, starts the moves there is room for, and ends finished jobs.
void advance_jobs(Draft& draft);

}  // namespace regent
