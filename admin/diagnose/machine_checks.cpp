// The brokers' certificates and clocks.

#include <algorithm>

#include "admin/diagnose/signal_checks.h"
#include "cluster/base/readable.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

/// Tools that renew certificates usually do so 30 days before the end.
constexpr Duration certificate_notice = 28 * 24h;
constexpr Duration certificate_warning = 14 * 24h;
constexpr Duration tolerated_clock_skew = 1min;

/// A machine renews a short-lived certificate before its last quarter.
bool is_overdue(const BrokerCertificate& certificate, Duration left) {
  const Duration lifetime = certificate.not_after - certificate.not_before;
  return left < std::min(lifetime / 4, certificate_warning);
}

void check_certificates(Examination& exam) {
  constexpr FindingCode code = FindingCode::certificate_expiring;
  const Signals* signals = signals_for(exam, code, SignalKind::certificates);
  if (signals == nullptr) return;
  const WallTime now = cluster_time(exam);
  Finding finding{.code = code, .severity = Severity::note};
  std::map<std::tuple<WallTime, bool, std::string>, BrokerList> expiring;
  for (const BrokerCertificate& each : signals->certificates) {
    if (each.not_after - now >= certificate_notice) continue;
    if (is_overdue(each, each.not_after - now)) finding.severity = Severity::warning;
    expiring[{each.not_after, each.is_issuer, each.subject}].push_back(each.broker);
    finding.brokers = united(std::move(finding.brokers), {each.broker});
  }
  if (expiring.empty()) return;
  bool has_issuer = false;
  for (const auto& [certificate, brokers] : expiring) {
    const auto& [end, is_issuer, subject] = certificate;
    has_issuer = has_issuer || is_issuer;
    finding.evidence.push_back(fmt::format("{}, {} of {}, is valid until {}.", subject,
                                           is_issuer ? "an issuer" : "the certificate",
                                           name_brokers(brokers), exam.write_time()(end)));
  }
  finding.evidence.emplace_back("From then on, no new connection to such a broker succeeds.");
  const auto& [soonest, holders] = *expiring.begin();
  finding.bites_in_ms = std::max(std::get<WallTime>(soonest) - now, Duration());
  finding.summary = fmt::format("A TLS certificate of {} expires in about {}",
                                name_brokers(holders), roughly(*finding.bites_in_ms));
  if (has_issuer) {
    finding.options.push_back(
        {.description = "First add the renewed issuer to every broker's and client's trust store",
         .cost = "loses nothing"});
  }
  finding.options.push_back(
      {.description = "Install renewed certificates, and restart those brokers one at a time",
       .cost = "loses nothing; this shows whether each can be stopped",
       .command = exam.commands.regent("roll --dry-run")});
  exam.findings.push_back(std::move(finding));
}

/// How far the reading is from `reference` for certain: positive if ahead, and zero if it may
/// agree.
Duration proven_difference(const ClockReading& reading, Duration reference) {
  if (reading.least_ahead_ms > reference) return reading.least_ahead_ms - reference;
  return std::min(reading.most_ahead_ms.value_or(reference) - reference, Duration());
}

std::string name_node(const Examination& exam, BrokerId id) {
  return fmt::format("{} {}", exam.metadata.broker(id) != nullptr ? "broker" : "controller", id);
}

void check_clocks(Examination& exam) {
  constexpr FindingCode code = FindingCode::clock_skew;
  const Signals* signals = signals_for(exam, code, SignalKind::clocks);
  if (signals == nullptr) return;
  // One clock that was read exactly is no majority, so then the asking machine's decides.
  const auto is_exact = [](const ClockReading& each) { return each.most_ahead_ms.has_value(); };
  const Duration reference = std::ranges::count_if(signals->clocks, is_exact) > 1
                                 ? signals->cluster_clock_ahead()
                                 : Duration();
  for (const ClockReading& reading : signals->clocks) {
    const Duration difference = proven_difference(reading, reference);
    if (abs(difference) <= tolerated_clock_skew) continue;
    // If only the machine that asked disagrees, nothing in the cluster is wrong.
    const auto differs = [&](const ClockReading& other) {
      return difference > 0ms ? other.most_ahead_ms && *other.most_ahead_ms + tolerated_clock_skew <
                                                           reading.least_ahead_ms
                              : other.least_ahead_ms - tolerated_clock_skew > reading.most_ahead_ms;
    };
    const auto witness = std::ranges::find_if(signals->clocks, differs);
    if (witness == signals->clocks.end()) continue;
    const std::string node = name_node(exam, reading.node);
    // Round to the second, which is as well as a clock can be read over a network.
    const Duration shown = std::chrono::round<std::chrono::seconds>(abs(difference));
    exam.findings.push_back(
        {.code = code,
         .summary = fmt::format("{}'s clock is {} {} {}", capitalised(node),
                                reading.most_ahead_ms ? "about" : "at least",
                                format_duration(shown), difference > 0ms ? "ahead" : "behind"),
         .evidence =
             {fmt::format("It disagrees with {}'s.", name_node(exam, witness->node)),
              exam.behaviour.brokers_agree_on_cleanup
                  ? "It stamps and checks records' timestamps by that clock. Nothing expires "
                    "early unless a second clock is as far ahead."
                  : "It expires records, offsets and transactions, and checks timestamps, "
                    "by that clock."},
         .brokers = {reading.node},
         .options = {
             {.description = fmt::format("Set {}'s clock right, and see that NTP runs there", node),
              .cost = "loses nothing, and needs no restart"}}});
  }
}

}  // namespace

void check_machines(Examination& exam) {
  check_certificates(exam);
  check_clocks(exam);
}

}  // namespace regent
