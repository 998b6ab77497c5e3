#include "admin/serve/watch/composer.h"

#include "admin/diagnose/onsets.h"
#include "admin/serve/watch/merging.h"

namespace regent {

Composer::Composer(SharedRecorder& recorder, Callback<Snapshot&> add_jobs,
                   const std::vector<TrendSample>& saved_trend)
    : recorder_(recorder), add_jobs_(std::move(add_jobs)) {
  Trend trend;
  for (const TrendSample& sample : saved_trend) trend.add(sample);
  trend_ = std::make_shared<const Trend>(std::move(trend));
}

void Composer::diagnose_anew(Snapshot& snapshot, const LatestReadings& readings) {
  Diagnosis diagnosis = diagnosis_of(snapshot, {.why_unmeasured = readings.why_no_warnings});
  if (readings.warnings) merge_warnings(diagnosis, *readings.warnings);

  Remembered remembered = snapshot.remembered ? *snapshot.remembered : recorder_.remembered();
  std::optional<WallTime> gap_end;
  if (!remembered.resumed_at.empty()) gap_end = remembered.resumed_at.back();
  const bool has_kept_looking = std::exchange(last_gap_end_, gap_end) == gap_end && diagnosis_;
  const DiagnosisRound round{
      .time = snapshot.taken_at.value_or(WallTime()),
      .unchecked = readings.warnings ? std::set<FindingCode>() : measured_codes(),
      .was_checked = [&](FindingCode code) {
        return has_kept_looking && (warnings_ || !measured_codes().contains(code));
      }};
  remembered.findings = onsets_of(diagnosis.findings, remembered.findings, round);
  recorder_.set_onsets(remembered.findings);
  date_findings(diagnosis.findings, remembered);
  if (snapshot.remembered) {
    snapshot.remembered = std::make_shared<const Remembered>(std::move(remembered));
  }
  diagnosis_ = std::make_shared<const Diagnosis>(std::move(diagnosis));
  warnings_ = readings.warnings;
}

void Composer::extend_trend(WallTime time) {
  Trend trend = *trend_;
  sample_.time = time;
  trend.add(sample_);
  trend_ = std::make_shared<const Trend>(std::move(trend));
  if (std::chrono::abs(time - trend_saved_at_) < 1min) return;
  trend_saved_at_ = time;
  recorder_.store().save_trend(trend_->samples());
}

void Composer::update(const LatestReadings& readings, std::optional<WallTime> seen_at) {
  if (!readings.details) return;
  const bool has_changed = readings.details != details_.lock() || readings.warnings != warnings_ ||
                           readings.listing_changes != listing_changes_;
  if (has_changed || readings.offsets != offsets_.lock()) {
    Snapshot snapshot = *readings.details;
    if (readings.listing) {
      merge_listing(snapshot, *readings.listing);
      snapshot.capabilities.insert(Capability::history);
      recorder_.enrich(snapshot);
    }
    add_jobs_(snapshot);
    // The offsets are added afterwards: the checks that need them are made on a measured snapshot.
    if (has_changed) diagnose_anew(snapshot, readings);
    if (readings.offsets) merge_offsets(snapshot, *readings.offsets);
    sample_ = trend_sample_of(snapshot);
    snapshot_ = std::make_shared<const Snapshot>(std::move(snapshot));
    details_ = readings.details;
    offsets_ = readings.offsets;
    listing_changes_ = readings.listing_changes;
  }
  if (seen_at) extend_trend(*seen_at);
}

void Composer::publish_in(WatchedCluster& view) const {
  view.snapshot = snapshot_;
  view.diagnosis = diagnosis_;
  view.trend = trend_;
}

}  // namespace regent
