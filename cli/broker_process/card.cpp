#include "cli/broker_process/card.h"

#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "cluster/base/json.h"

namespace regent {
namespace {

constexpr const char* card_name = "regent-broker-card";

}  // namespace

bool show_card(const BrokerCard& card) {
  const int file = ::memfd_create(card_name, MFD_CLOEXEC);
  const std::string text = dump_json(as_json(card));
  return file >= 0 && ::write(file, text.data(), text.size()) == std::ssize(text);
}

std::optional<BrokerCard> read_card(pid_t pid) {
  const std::string wanted = fmt::format("/memfd:{} (deleted)", card_name);
  std::error_code error;
  for (std::filesystem::directory_iterator entry(fmt::format("/proc/{}/fd", pid), error), end;
       entry != end; entry.increment(error)) {
    if (std::filesystem::read_symlink(entry->path(), error) != wanted) continue;
    std::string text;
    std::ifstream file(entry->path());
    std::getline(file, text);
    const Result<Json> json = parse_json(text);
    BrokerCard card;
    if (json && read_json(*json, card)) return card;
  }
  return std::nullopt;
}

}  // namespace regent
