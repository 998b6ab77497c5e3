#include "cli/framework/pricing.h"

#include "cluster/base/json.h"
#include "cluster/base/text.h"

namespace regent {
namespace {

void note_price(Context& context, const Price& price) {
  constexpr std::size_t items_shown = 20;
  constexpr std::size_t groups_shown = 10;
  for (std::size_t at = 0; at < std::min(price.items.size(), items_shown); ++at) {
    const PriceItem& item = price.items[at];
    context.note("{}", item.summary);
    std::vector<std::string> readers;
    readers.reserve(item.unread.size());
    for (const auto& [group, records] : item.unread) {
      readers.push_back(fmt::format("{} ({})", printable(group), records));
    }
    if (!readers.empty()) context.note("  Not yet read by: {}", join_some(readers, groups_shown));
  }
  if (price.items.size() > items_shown) {
    context.note("And {} more; --output json lists all.", price.items.size() - items_shown);
  }
  for (const std::string& gap : price.gaps) context.warn("not everything could be counted: " + gap);
}

}  // namespace

Status agree_to_price(Context& context, const Snapshot& snapshot,
                      const std::vector<AdminRequest>& requests, Price& price,
                      const std::optional<std::string>& other_reason) {
  const Result<Backend*> backend = context.backend();
  if (!backend && !context.dry_run()) return backend.error();
  price = price_of(backend ? *backend : nullptr, snapshot, requests);
  if (price.is_free() && !other_reason) return {};
  // Nobody should be asked to agree to what the cluster would then refuse.
  const bool will_ask = context.needs_confirmation();
  for (AdminRequest trial : will_ask ? requests : std::vector<AdminRequest>()) {
    std::visit(Overloaded{[](CopyMetadata&) {}, [](auto& typed) { typed.dry_run = true; }}, trial);
    // A broker is forgotten only after it has been emptied, so a trial now would say nothing.
    if (!std::holds_alternative<ForgetBroker>(trial)) REGENT_TRY((*backend)->submit(trial));
  }
  note_price(context, price);
  if (!will_ask && !other_reason) return {};
  return context.confirm(fmt::format("{}This would happen on cluster {}.",
                                     other_reason ? *other_reason + " " : "",
                                     printable(snapshot.metadata.cluster.id)));
}

ExitCode refuse_at_price(Context& context, const Error& error, const Price& price) {
  const bool is_priced = error.code == ErrorCode::confirmation_required;
  return context.report(error, is_priced ? Json{{"price", as_json(price)}} : Json::object());
}

}  // namespace regent
