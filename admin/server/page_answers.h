#pragma once

#include <mutex>

#include "admin/monitor/overview.h"
#include "admin/monitor/trend.h"
#include "admin/server/route.h"
#include "admin/server/shared_answer.h"

namespace regent {

/// The answers that the status page polls, cached because during an incident many people have it
/// open. `regent serve` makes them from its watcher's view. A broker makes them when it is asked,
/// and does nothing for a page that nobody has open. Any thread may call it.
class PageAnswers {
 public:
  /// A broker's charts begin at `started`: a history does not show when all brokers were down.
  explicit PageAnswers(WallTime started) : started_(started) {}

  Result<HttpResponse> overview(const ApiCall& call);
  Result<HttpResponse> dashboard(const ApiCall& call);
  Result<HttpResponse> trend(const ApiCall& call);

 private:
  /// What a broker keeps of its latest measurement.
  struct Measured {
    Instant ended;
    Diagnosis diagnosis;
    TrendSample load;
  };

  Result<HttpResponse> overview_from_broker(const ApiCall& call);
  Result<HttpResponse> measure_from_broker(const ApiCall& call);
  Result<HttpResponse> trend_from_broker(const ApiCall& call);
  std::shared_ptr<const Measured> recent_measurement();
  void refresh_timeline(const ApiCall& call, const Overview& latest);

  const WallTime started_;
  SharedAnswer overview_{1s};
  SharedAnswer watched_dashboard_{2s};
  SharedAnswer measured_dashboard_{20s};
  SharedAnswer replayed_trend_{4s};

  std::mutex mutex_;
  std::shared_ptr<const Measured> measured_;  ///< Under `mutex_`.
  Trend load_;                                ///< Used only within `replayed_trend_`.
  // Used only within `overview_`.
  std::vector<TimelineEntry> timeline_;
  std::optional<WallTime> last_event_;
  Instant timeline_made_;
};

}  // namespace regent
