#include "admin/backend/kafka/throttle_journal.h"

#include <algorithm>
#include <filesystem>

#include "cluster/base/json.h"
#include "cluster/base/text.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

constexpr std::int32_t current_journal_version = 1;

}  // namespace

Result<ThrottleJournal::Contents> ThrottleJournal::parse(const std::string& path) {
  REGENT_ASSIGN(text, read_saved_text(path));
  REGENT_ASSIGN(json, parse_json(text));
  REGENT_ASSIGN(contents, json_as<Contents>(json));
  if (contents.throttle_journal_version == current_journal_version) return std::move(contents);
  return fail(ErrorCode::invalid_input, "its throttle_journal_version is not {}",
              current_journal_version);
}

Result<ThrottleJournal> ThrottleJournal::load(const std::string& cluster_id,
                                              const std::optional<std::string>& path) {
  ThrottleJournal journal;
  journal.path_ = path ? path : user_state_path("throttles", cluster_id);
  std::error_code ignored;
  if (!journal.path_ || !std::filesystem::exists(*journal.path_, ignored)) return journal;
  Result<Contents> contents = parse(*journal.path_);
  if (!contents) {
    return fail(ErrorCode::invalid_input,
                "{} notes the throttles to put back, and cannot be read: {}. Mend or remove it",
                printable(*journal.path_), contents.error().message);
  }
  journal.contents_ = *std::move(contents);
  return journal;
}

const NotedRate* ThrottleJournal::rate(BrokerId broker, const std::string& key) const {
  const auto found = std::ranges::find_if(
      contents_.rates, [&](const NotedRate& it) { return it.broker == broker && it.key == key; });
  return found == contents_.rates.end() ? nullptr : &*found;
}

const NotedReplicas* ThrottleJournal::replicas(const TopicPartition& partition) const {
  const auto found = std::ranges::find(contents_.replicas, partition, &NotedReplicas::partition);
  return found == contents_.replicas.end() ? nullptr : &*found;
}

BrokerList ThrottleJournal::brokers_with(const std::string& key) const {
  BrokerList brokers;
  for (const NotedRate& noted : contents_.rates) {
    if (noted.key == key) brokers.push_back(noted.broker);
  }
  return brokers;
}

bool ThrottleJournal::keeps_settings_of_others() const {
  const auto displaces = [](const NotedRate& noted) { return noted.displaced || noted.left_alone; };
  return !contents_.replicas.empty() || std::ranges::any_of(contents_.rates, displaces);
}

void ThrottleJournal::note(NotedRate rate) {
  if (std::ranges::count(contents_.rates, rate) > 0) return;
  forget(rate.broker, rate.key);
  contents_.rates.push_back(std::move(rate));
  changed_ = true;
}

void ThrottleJournal::note(NotedReplicas replicas) {
  forget(replicas.partition);
  contents_.replicas.push_back(std::move(replicas));
  changed_ = true;
}

void ThrottleJournal::forget(BrokerId broker, const std::string& key) {
  const auto matches = [&](const NotedRate& it) { return it.broker == broker && it.key == key; };
  if (std::erase_if(contents_.rates, matches) > 0) changed_ = true;
}

void ThrottleJournal::forget(const TopicPartition& partition) {
  const auto matches = [&](const NotedReplicas& it) { return it.partition == partition; };
  if (std::erase_if(contents_.replicas, matches) > 0) changed_ = true;
}

Status ThrottleJournal::save() {
  if (!std::exchange(changed_, false)) return {};
  if (!path_) return fail(ErrorCode::io_error, "neither HOME nor XDG_STATE_HOME is set");
  std::error_code ignored;
  if (contents_.rates.empty() && contents_.replicas.empty()) {
    std::filesystem::remove(*path_, ignored);
    return {};
  }
  std::filesystem::create_directories(std::filesystem::path(*path_).parent_path(), ignored);
  contents_.throttle_journal_version = current_journal_version;
  return save_file(*path_, dump_json(as_json(contents_), 2) + '\n');
}

}  // namespace regent
