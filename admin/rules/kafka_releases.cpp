#include "admin/rules/kafka_releases.h"

#include <fmt/core.h>

namespace regent {
namespace {

struct ReleaseMark {
  std::int32_t first = 0;
  KafkaRelease release;
};

/// The first metadata.version of each release, from MetadataVersion.
constexpr ReleaseMark metadata_levels[] = {{1, {3, 3}},  {8, {3, 4}},  {9, {3, 5}},  {12, {3, 6}},
                                           {15, {3, 7}}, {20, {3, 8}}, {21, {3, 9}}, {22, {4, 0}},
                                           {26, {4, 1}}, {28, {4, 2}}, {30, {4, 3}}, {31, {4, 4}}};
constexpr std::int32_t newest_metadata_level = 33;
constexpr std::int32_t cordons_metadata_level = 30;

/// ZooKeeper-mode brokers have no metadata.version, so the Produce version identifies the release.
constexpr ReleaseMark produce_versions[] = {
    {0, oldest_kafka}, {9, {2, 8}}, {10, {3, 7}}, {11, {3, 8}}};

KafkaRelease release_at(const auto& marks, std::int32_t number) {
  KafkaRelease release = marks[0].release;
  for (const ReleaseMark& mark : marks) {
    if (number >= mark.first) release = mark.release;
  }
  return release;
}

}  // namespace

std::string to_string(const KafkaRelease& release) {
  return fmt::format("{}.{}", release.major, release.minor);
}

KafkaTraits kafka_traits_of(const KafkaVersions& versions, std::string_view cluster_id) {
  KafkaTraits traits{.release = versions.supported_level
                                    ? release_at(metadata_levels, *versions.supported_level)
                                    : release_at(produce_versions, versions.produce),
                     .newer_than_known = versions.supported_level > newest_metadata_level,
                     .eligible_replicas = versions.eligible_replicas_level > 0,
                     .cordons = versions.finalized_level >= cordons_metadata_level};
  if (cluster_id.starts_with("redpanda.")) {
    traits.not_kafka_because = "its cluster id is Redpanda's";
  } else if (!versions.serves_elect_leaders) {
    traits.not_kafka_because = "it does not serve ElectLeaders, as every Apache Kafka does";
  }
  return traits;
}

MoveEnding kafka_move_ending(const Snapshot& snapshot) {
  const KafkaRelease release = release_of(snapshot);
  if (!snapshot.kraft) return MoveEnding::all;
  if (release < KafkaRelease{3, 8}) return MoveEnding::added;
  return release < KafkaRelease{4, 3} ? MoveEnding::all : MoveEnding::all_when_shrinking;
}

}  // namespace regent
