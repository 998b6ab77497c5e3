#include "cli/framework/checks.h"
#include "cluster/base/json.h"
#include "cluster/model/topic_name.h"

namespace regent {
namespace {

void note_price(Context& context, const Price& price) {
  constexpr std::size_t items_shown = 20;
  for (std::size_t at = 0; at < std::min(price.items.size(), items_shown); ++at) {
    const PriceItem& item = price.items[at];
    context.note("{}", item.summary);
    if (!item.unread.empty()) context.note("  {}", describe_unread(item));
  }
  if (price.items.size() > items_shown) {
    context.note("And {} more; --output json lists all.", price.items.size() - items_shown);
  }
  for (const std::string& gap : price.gaps) context.warn("not everything could be counted: " + gap);
}

}  // namespace

std::string describe_unread(const PriceItem& item) {
  constexpr std::size_t groups_shown = 10;
  const auto readers = texts_of(
      item.unread, [](auto& it) { return fmt::format("{} ({})", printable(it.first), it.second); });
  return "Not yet read by: " + join_some(readers, groups_shown);
}

std::string topic_suggestion(Context& context, std::string_view name) {
  const Result<Snapshot> whole = context.snapshot();
  if (!whole) return {};
  const auto meant = nearest(name, topic_names_in(whole->metadata));
  return meant && meant != name ? fmt::format("; did you mean '{}'?", printable(*meant)) : "";
}

Status require_topic(Context& context, const Snapshot& snapshot, std::string_view name) {
  if (snapshot.metadata.topic(name) != nullptr) return {};
  REGENT_TRY(require_metadata(snapshot));
  return fail(ErrorCode::unknown_topic, "there is no topic '{}'{}", printable(name),
              topic_suggestion(context, name));
}

Status require_metadata(const Snapshot& snapshot) {
  if (!snapshot.stale || !snapshot.metadata.brokers.empty()) return {};
  return fail(ErrorCode::no_controller,
              "the broker has not reached a controller since it started, so it knows nothing of "
              "the cluster; see regent doctor");
}

Result<Snapshot> snapshot_of_named_topic(Context& context, bool statuses) {
  const std::optional<std::string> topic = context.args()[flags::topic];
  REGENT_ASSIGN(snapshot, context.snapshot({.statuses = statuses, .topic = topic}));
  if (topic && require_metadata(snapshot)) REGENT_TRY(require_topic(context, snapshot, *topic));
  return std::move(snapshot);
}

Result<Duration> rate_window(const Context& context) {
  const std::optional<Duration> window = context.args()[flags::window];
  if (!window) return default_rate_window;
  if (context.offline()) {
    return usage_error(
        "--window cannot change the rates in a file; give it to regent snapshot when saving one");
  }
  if (*window < 1s || *window > 24h * 366) return usage_error("--window must be from 1s to 366d");
  return *window;
}

Result<Price> agree_to_price(Context& context, const Snapshot& snapshot,
                             const std::vector<AdminRequest>& requests,
                             const std::optional<std::string>& other_reason) {
  const Result<Backend*> backend = context.backend();
  if (!backend && !context.dry_run()) return backend.error();
  Price price = price_of(backend ? *backend : nullptr, snapshot, requests);
  if (price.is_free() && !other_reason) return price;
  // Nobody should be asked to agree to what the cluster would then refuse.
  const bool will_ask = context.needs_confirmation();
  for (AdminRequest trial : will_ask ? requests : std::vector<AdminRequest>()) {
    std::visit(
        [](auto& typed) {
          if constexpr (requires { typed.dry_run = true; }) typed.dry_run = true;
        },
        trial);
    // A broker is forgotten only after it has been emptied, so a trial now would say nothing.
    if (!std::holds_alternative<ForgetBroker>(trial)) REGENT_TRY((*backend)->submit(trial));
  }
  note_price(context, price);
  if (!will_ask && !other_reason) return price;
  const std::string action =
      fmt::format("{}This would happen on cluster {}.", other_reason ? *other_reason + " " : "",
                  context.cluster_name(snapshot.metadata.cluster.id));
  REGENT_TRY(context.confirm(action, {{"price", as_json(price)}}));
  return price;
}

}  // namespace regent
