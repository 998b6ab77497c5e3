#include <doctest/doctest.h>

#include "cluster/replica/rates.h"

using namespace regent;

TEST_CASE("a bucket lets a large batch through, then holds the rate") {
  const Instant start{1h};
  TokenBucket bucket(start);
  CHECK(bucket.has_room(1000, start));
  bucket.charge(5000);
  CHECK_FALSE(bucket.has_room(1000, start + 4900ms));
  CHECK(bucket.has_room(1000, start + 5001ms));

  CHECK(bucket.has_room(1000, start + 1h));
  bucket.charge(201);
  CHECK_FALSE(bucket.has_room(1000, start + 1h));
}

TEST_CASE("a meter gives the recent rate, and zero after a silence") {
  RateMeter meter;
  Instant now{1h};
  for (int step = 0; step < 230; ++step, now += 100ms) meter.add(100, now);
  CHECK(meter.per_second(now) == 1000);
  CHECK(meter.per_second(now + 11s) == 0);
}
