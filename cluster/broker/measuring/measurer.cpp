#include "cluster/broker/measuring/measurer.h"

#include "cluster/broker/kafka/dispatch.h"

namespace regent {

void Measurer::note(const std::vector<HistoryEvent>& events) {
  for (const HistoryEvent& event : events) {
    if (event.possible_loss && last_possible_loss_ < event.time) last_possible_loss_ = event.time;
  }
}

void Measurer::measure(bool active, Callback<Measurements> done) {
  if (!holds_offsets(groups_)) return done(measure_now(active, {}));
  const std::int64_t id = ++last_poll_;
  polls_.try_emplace(id, context_, table_,
                     [this, id, active, done = std::move(done)](const KnownWatermarks& known) {
                       done(measure_now(active, known));
                       polls_.erase(id);
                     });
}

Measurements Measurer::measure_now(bool active, const KnownWatermarks& watermarks) {
  const BrokerId self = context_.self();
  Measurements now{.broker = self,
                   .cluster_id = context_.metadata.cluster.id,
                   .rack = context_.config.rack,
                   .registered = link_.controller() && link_.is_heard(),
                   .is_controller = link_.controller() == self,
                   .disk_full = context_.disk_full,
                   .store = context_.store.health(),
                   .directories = logs_.usage(),
                   .last_possible_loss = last_possible_loss_,
                   .replicas = tally_replicas(table_, self),
                   .groups = tally_groups(groups_, context_.metadata, watermarks),
                   .counters = context_.counters};
  for (const wire::Api& api : served_apis()) {
    // Produce and Fetch are reported from the start, and other APIs after their first request.
    if (api.key == wire::ApiKey::produce || api.key == wire::ApiKey::fetch) {
      now.counters.requests.try_emplace(raw(api.key));
    }
    now.request_names[raw(api.key)] = api.name;
  }
  now.ready = active && now.replicas.out_of_sync == 0;
  if (context_.own_record() != nullptr) now.cluster = tally_cluster(context_.metadata);
  return now;
}

}  // namespace regent
