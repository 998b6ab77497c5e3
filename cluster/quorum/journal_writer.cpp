#include "cluster/quorum/journal_writer.h"

#include "cluster/base/logging.h"
#include "cluster/store/metadata_store.h"

namespace regent::quorum {
namespace {

constexpr Duration pause_before_rewrite = 250ms;

}  // namespace

JournalWriter::JournalWriter(EventLoop& loop, std::unique_ptr<Journal> journal,
                             const JournalContents& contents, Task on_problem_changed)
    : loop_(loop),
      journal_(std::move(journal)),
      contents_(contents),
      on_problem_changed_(std::move(on_problem_changed)) {}

void JournalWriter::save(std::vector<LogUpdate> updates, bool rewrite, Task then) {
  std::ranges::move(updates, std::back_inserter(waiting_.updates));
  waiting_.rewrite = waiting_.rewrite || rewrite;
  if (!waiting_.updates.empty()) {
    waiting_.waiters.push_back(std::move(then));
  } else if (running_ != nullptr) {
    unblocked_next_.push_back(std::move(then));
  } else {
    then();
  }
  if (running_ == nullptr) start();
}

void JournalWriter::start() {
  if (running_ == nullptr && waiting_.updates.empty() && !waiting_.rewrite) return;
  if (running_ == nullptr) running_ = std::make_shared<Batch>();
  Waiting more = std::exchange(waiting_, {});
  std::ranges::move(more.updates, std::back_inserter(running_->updates));
  std::ranges::move(more.waiters, std::back_inserter(unblocked_next_));
  if (more.rewrite) running_->whole = contents_;

  writing_for_ = 0ms;
  loop_.offload(
      [journal = journal_, batch = running_] {
        // A rewrite needs room for a second copy. Without it, the old file just grows.
        if (batch->whole) batch->status = journal->rewrite(*batch->whole);
        if (batch->whole && batch->status) return;
        batch->status = batch->updates.empty() ? Status() : journal->append(batch->updates);
      },
      lifetime_.guard([this] { finish(); }));
}

void JournalWriter::finish() {
  writing_for_.reset();
  if (!running_->status) {
    waiting_.rewrite = true;
    retry_ = loop_.after(pause_before_rewrite, [this] { start(); });
    return set_problem(running_->status.error().message);
  }
  running_.reset();
  for (const Task& waiter : std::exchange(unblocked_next_, {})) waiter();
  if (running_ == nullptr) start();
  set_problem({});
}

void JournalWriter::tick(Duration elapsed) {
  if (!writing_for_) return;
  *writing_for_ += elapsed;
  if (*writing_for_ >= MetadataStore::operation_deadline && problem_.empty()) {
    set_problem("a write of its journal does not end");
  }
}

void JournalWriter::set_problem(std::string problem) {
  if (problem == problem_) return;
  if (problem.empty()) {
    log_info("the quorum's journal can be written again");
  } else {
    log_warning("this broker takes no part in the metadata quorum for now: {}", problem);
  }
  problem_ = std::move(problem);
  on_problem_changed_();
}

}  // namespace regent::quorum
