#include <filesystem>
#include <set>

#include "admin/input/input_files.h"
#include "admin/input/repairs.h"
#include "cluster/base/text.h"
#include "cluster/model/topic_name.h"

namespace regent {
namespace {

/// Gathers a file's faults, each cause once: one wrong broker id may stand on every line.
class ClusterCheck {
 public:
  ClusterCheck(const Metadata& metadata, const SourceText& source)
      : metadata_(metadata), source_(source) {}

  const Topic* topic(const std::string& name, TextOffset at) {
    const Topic* found = metadata_.topic(name);
    if (found == nullptr) {
      report(at, ErrorCode::unknown_topic, fmt::format("there is no topic {}", in_quotes(name)),
             [&] { return topic_advice(name); });
    }
    return found;
  }

  void partition(const std::string& name, PartitionIndex index, const EntryPlace& place) {
    const Topic* found = topic(name, place.topic);
    if (found == nullptr || index < std::ssize(found->partitions)) return;
    report(place.partition, ErrorCode::unknown_partition,
           fmt::format("topic {} has no partition {}", in_quotes(name), index), [&] {
             const auto count = std::ssize(found->partitions);
             return count == 1 ? std::string("Its only partition is 0.")
                               : fmt::format("Its partitions are 0 to {}.", count - 1);
           });
  }

  void broker(BrokerId id, TextOffset at) {
    if (metadata_.broker(id) != nullptr) return;
    report(at, ErrorCode::unknown_broker, fmt::format("there is no broker {}", id), [&] {
      constexpr std::size_t most_listed = 50;
      std::vector<std::string> ids;
      ids.reserve(metadata_.brokers.size());
      for (const auto& [known, record] : metadata_.brokers) {
        ids.push_back(fmt::format("{}{}", known, record.is_up() ? "" : " (down)"));
      }
      return fmt::format("The valid broker ids are {}.", join_some(ids, most_listed));
    });
  }

  /// A Kafka broker that is down does not say which directories it has.
  void log_dir(const RequestedLogDir& wanted) {
    const BrokerRecord* record = metadata_.broker(wanted.broker);
    if (record == nullptr || record->log_dirs.empty() || log_dir_meant(*record, wanted.path))
      return;
    report(wanted.at, ErrorCode::invalid_input,
           fmt::format("broker {} has no log directory {}", wanted.broker, in_quotes(wanted.path)),
           [&] {
             return fmt::format(R"(Name one that it has ({}), or write "any".)",
                                printable(join_some(record->log_dirs)));
           });
  }

  Status verdict() const {
    if (!error_) return {};
    Error error = *error_;
    if (causes_.size() > most_shown) {
      error.message += fmt::format("\n{}: {} not shown", source_.name,
                                   counted(std::ssize(causes_) - most_shown, "more fault"));
    }
    return error;
  }

 private:
  static constexpr std::size_t most_shown = 5;

  void report(TextOffset at, ErrorCode code, const std::string& cause, const auto& advice) {
    if (!causes_.insert(cause).second || causes_.size() > most_shown) return;
    const Error fault = source_.error_at(at, cause, advice(), code);
    if (error_) {
      error_->message += "\n" + fault.message;
    } else {
      error_ = fault;
    }
  }

  std::string topic_advice(std::string_view name) const {
    const std::vector<std::string> names = topic_names_in(metadata_);
    if (const auto meant = nearest(name, names)) return fmt::format("Did you mean \"{}\"?", *meant);
    if (names.empty()) return "This cluster has no topics.";
    return fmt::format("This cluster has {}.", join_some(names));
  }

  const Metadata& metadata_;
  const SourceText& source_;
  std::set<std::string> causes_;
  std::optional<Error> error_;
};

}  // namespace

std::optional<std::string> log_dir_meant(const BrokerRecord& broker, const std::string& path) {
  const auto normal = [](const std::string& spelled) {
    return (std::filesystem::path(spelled) / "").lexically_normal();
  };
  for (const std::string& own : broker.log_dirs) {
    if (own == path || normal(own) == normal(path)) return own;
  }
  return std::nullopt;
}

Status check_against(const Metadata& metadata, const PlanFile& file) {
  ClusterCheck check(metadata, *file.source);
  for (std::size_t index = 0; index < file.partitions.size(); ++index) {
    const Assignment& entry = file.partitions[index];
    const EntryPlace& place = file.places[index];
    check.partition(entry.topic, entry.partition, place);
    for (std::size_t replica = 0; replica < entry.replicas.size(); ++replica) {
      check.broker(entry.replicas[replica], place.replicas[replica]);
    }
  }
  for (const RequestedLogDir& wanted : file.log_dirs) check.log_dir(wanted);
  return check.verdict();
}

Status check_against(const Metadata& metadata, const TopicsFile& file) {
  ClusterCheck check(metadata, *file.source);
  for (std::size_t index = 0; index < file.topics.size(); ++index) {
    check.topic(file.topics[index], file.places[index].topic);
  }
  return check.verdict();
}

Status check_against(const Metadata& metadata, const ElectionFile& file) {
  ClusterCheck check(metadata, *file.source);
  for (std::size_t index = 0; index < file.partitions.size(); ++index) {
    const TopicPartition& name = file.partitions[index];
    check.partition(name.topic, name.partition, file.places[index]);
  }
  return check.verdict();
}

}  // namespace regent
