#include "admin/input/repairs.h"

#include <algorithm>

#include "cluster/base/text.h"

namespace regent {

void Repairs::note(TextOffset at, std::string_view what) {
  // Unknown keys could add any number of kinds, and nobody reads more notes than this.
  constexpr std::size_t most_kinds = 24;
  for (Kind& kind : kinds_) {
    if (kind.what != what) continue;
    ++kind.count;
    return;
  }
  if (kinds_.size() < most_kinds) kinds_.push_back({std::string(what), at, 1});
}

std::vector<std::string> Repairs::lines(const SourceText& source) const {
  std::vector<Kind> kinds = kinds_;
  std::ranges::sort(kinds, {}, &Kind::first);
  std::vector<std::string> lines;
  for (const Kind& kind : kinds) {
    lines.push_back(fmt::format("{}: {}", source.place(kind.first), printable(kind.what)));
    if (kind.count > 1) lines.back() += fmt::format(" (and {} more)", kind.count - 1);
  }
  return lines;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 250;  // Any topic name fits.
  return fmt::format("\"{}{}\"", text.substr(0, longest), text.size() > longest ? "..." : "");
}

}  // namespace regent
