#pragma once

#include <map>
#include <vector>

#include "cluster/broker/replication/partition.h"
#include "cluster/replica/rates.h"

namespace regent {

/// The rate limits on replication out of and into this broker. Each job has limits that end with
/// it, and the configured throttles apply as well. None ever applies to a replica in the ISR.
class Throttles {
 public:
  enum class Direction { outbound, inbound };

  /// The limits on one follower's copying of one partition; empty if there are none.
  class Quota {
   public:
    bool applies() const { return !limits_.empty(); }
    bool has_room(Instant now) const;
    /// A fetch size small enough to keep the rate smooth, and no more than `most`.
    std::int32_t slice(std::int32_t most) const;
    void charge(std::int64_t bytes) const;

   private:
    friend Throttles;
    struct Limit {
      TokenBucket* bucket;
      std::int64_t bytes_per_second;
    };
    std::vector<Limit> limits_;
  };

  /// How often a throttled copy asks again.
  static constexpr Duration retry_interval = 20ms;

  explicit Throttles(BrokerContext& context) : context_(context) {}

  /// Use the result at once: the next change of metadata invalidates it.
  Quota quota(Direction direction, const Partition& partition, BrokerId follower);
  void forget_ended_jobs();

 private:
  enum class Owner { job, configs, refill };
  using BucketKey = std::tuple<Direction, Owner, JobId>;

  BrokerContext& context_;
  std::map<BucketKey, TokenBucket> buckets_;
};

}  // namespace regent
