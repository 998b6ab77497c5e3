#include "admin/serve/jobs/job_store.h"

#include <algorithm>
#include <tuple>

#include "cluster/base/json.h"
#include "cluster/base/json_text.h"
#include "cluster/base/text.h"
#include "cluster/sys/user_files.h"

namespace regent {
namespace {

constexpr std::int32_t work_file_version = 1;
constexpr std::string_view timed_configs_file = "timed-configs.json";

/// A job's file has a `job`, and the other one has `timed_configs`.
struct WorkFile {
  std::int32_t jobs_version = 0;
  std::string cluster_id;
  std::optional<ServedJob> job;
  std::vector<TimedConfig> timed_configs;
  REGENT_FIELDS(jobs_version, cluster_id, job, timed_configs)
};

bool is_whole_move(const ServedMove& move) {
  return move.from && !move.from->empty() && !move.line.replicas.empty();
}

Result<WorkFile> read_work_file(const std::string& path, const std::string& cluster_id) {
  const auto damaged = [&](std::string_view cause) {
    return fail(ErrorCode::corrupt,
                "{} cannot be read: {}. Mend it, or remove it and have regent doctor find any "
                "throttle or unclean election that it was to end",
                printable(path), cause);
  };
  REGENT_ASSIGN(text, read_saved_text(path));
  const Result<Json> json = parse_json(text);
  if (!json) return damaged(json.error().message);
  WorkFile file;
  if (read_json_key(*json, "jobs_version", file.jobs_version) &&
      file.jobs_version > work_file_version) {
    return fail(ErrorCode::newer_format, "{} was written by a newer Regent; run that one",
                printable(path));
  }
  if (const Status parsed = read_json(*json, file); !parsed) return damaged(parsed.error().message);
  if (file.jobs_version != work_file_version) return damaged("it has no jobs_version");
  if (file.cluster_id != cluster_id) {
    return fail(ErrorCode::wrong_cluster, "{} is about cluster {}, but this is {}", printable(path),
                printable(file.cluster_id), printable(cluster_id));
  }
  if (path.ends_with(timed_configs_file)) return file;
  if (!file.job || !path.ends_with(fmt::format("job-{}.json", file.job->record.id))) {
    return damaged("it does not hold the job that it is named for");
  }
  if (file.job->record.max_concurrent < 1 || !std::ranges::all_of(file.job->moves, is_whole_move)) {
    return damaged("its limits or replicas are missing");
  }
  return file;
}

bool is_stored_alike(const ServedJob& left, const ServedJob& right) {
  const auto changing = [](const ServedMove& move) {
    return std::tie(move.from, move.stage, move.cancelling, move.ended);
  };
  return left.record == right.record && left.lifts_throttle == right.lifts_throttle &&
         std::ranges::equal(left.moves, right.moves, {}, changing, changing);
}

}  // namespace

Result<std::unique_ptr<JobStore>> JobStore::open(std::filesystem::path folder,
                                                 std::string cluster_id) {
  auto store = std::make_unique<JobStore>(std::move(folder), std::move(cluster_id));
  StoredWork work;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(store->folder_, error), end;
       !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    const bool is_job = name.starts_with("job-") && name.ends_with(".json");
    if (!is_job && name != timed_configs_file) continue;
    REGENT_ASSIGN(file, read_work_file(entry->path(), store->cluster_id_));
    if (!is_job) {
      work.timed_configs = std::move(file.timed_configs);
      continue;
    }
    // How long a doubt has lasted is not stored, so it begins again.
    for (ServedMove& move : file.job->moves) {
      if (move.stage == MoveStage::in_doubt) move.stage = MoveStage::moving;
    }
    const JobId id = file.job->record.id;
    work.jobs[id] = std::make_shared<const ServedJob>(*std::move(file.job));
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    return fail(ErrorCode::io_error, "cannot read {}: {}", printable(store->folder_.string()),
                error.message());
  }
  store->publish(std::move(work));
  return store;
}

std::shared_ptr<const StoredWork> JobStore::read() const {
  const std::scoped_lock lock(mutex_);
  return work_;
}

void JobStore::publish(StoredWork work) {
  const std::scoped_lock lock(mutex_);
  work_ = std::make_shared<const StoredWork>(std::move(work));
}

std::string JobStore::path_of(JobId job) const { return folder_ / fmt::format("job-{}.json", job); }

Status JobStore::save(ServedJob job) {
  StoredWork work = *read();
  std::shared_ptr<const ServedJob>& stored = work.jobs[job.record.id];
  WorkFile file{work_file_version, cluster_id_, std::move(job)};
  if (stored == nullptr || !is_stored_alike(*stored, *file.job)) {
    REGENT_TRY(save_file(path_of(file.job->record.id), json_text(file) + '\n'));
  }
  stored = std::make_shared<const ServedJob>(*std::move(file.job));
  publish(std::move(work));
  return {};
}

Status JobStore::remove(JobId job) {
  std::error_code error;
  std::filesystem::remove(path_of(job), error);
  if (error) {
    return fail(ErrorCode::io_error, "cannot remove {}: {}", printable(path_of(job)),
                error.message());
  }
  StoredWork work = *read();
  work.jobs.erase(job);
  publish(std::move(work));
  return {};
}

Status JobStore::save(std::vector<TimedConfig> timed_configs) {
  StoredWork work = *read();
  if (work.timed_configs == timed_configs) return {};
  const WorkFile file{work_file_version, cluster_id_, std::nullopt, timed_configs};
  REGENT_TRY(save_file(folder_ / timed_configs_file, json_text(file) + '\n'));
  work.timed_configs = std::move(timed_configs);
  publish(std::move(work));
  return {};
}

bool JobStore::has_throttles() const {
  std::error_code ignored;
  return std::filesystem::exists(throttle_journal(), ignored);
}

}  // namespace regent
