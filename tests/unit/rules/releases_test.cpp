#include <doctest/doctest.h>

#include "admin/rules/kafka_releases.h"

namespace regent {
namespace {

std::string release_with(const KafkaVersions& versions) {
  return to_string(*kafka_traits_of(versions, "id").release);
}

TEST_CASE("a KRaft release is told by the highest metadata.version that it supports") {
  CHECK(release_with({.supported_level = 7}) == "3.3");
  CHECK(release_with({.supported_level = 19}) == "3.7");
  CHECK(release_with({.supported_level = 21}) == "3.9");
  CHECK(release_with({.supported_level = 25}) == "4.0");
  CHECK(release_with({.supported_level = 33}) == "4.4");
  CHECK_FALSE(kafka_traits_of({.supported_level = 33}, "id").newer_than_known);
}

TEST_CASE("a later release gets the newest rules") {
  const KafkaTraits traits = kafka_traits_of({.supported_level = 40}, "id");
  CHECK(traits.newer_than_known);
  CHECK(traits.release == newest_kafka);
}

TEST_CASE("under ZooKeeper the release is told by Produce") {
  CHECK(release_with({.produce = 8}) == "2.4");
  CHECK(release_with({.produce = 10}) == "3.7");
}

TEST_CASE("cordons need the cluster's metadata.version, not only new brokers") {
  CHECK_FALSE(kafka_traits_of({.supported_level = 33, .finalized_level = 29}, "id").cordons);
  CHECK(kafka_traits_of({.supported_level = 33, .finalized_level = 30}, "id").cordons);
}

TEST_CASE("Redpanda is not taken for Kafka") {
  CHECK(kafka_traits_of({}, "id").not_kafka_because.empty());
  CHECK_FALSE(kafka_traits_of({}, "redpanda.1b2c").not_kafka_because.empty());
  CHECK_FALSE(kafka_traits_of({.serves_elect_leaders = false}, "id").not_kafka_because.empty());
}

}  // namespace
}  // namespace regent
