#include "admin/input/documents.h"

#include <algorithm>

#include "cluster/base/text.h"

namespace regent {
namespace {

/// Tells a document's opening bracket from that of "${HOST}" or "[2025-01-31 09:14:02] WARN".
bool opens_document(const SourceText& source, TextOffset at, bool starts_line) {
  const char bracket = source.text[at];
  if (bracket != '{' && bracket != '[') return false;
  if (bracket == '{' && starts_line) return true;
  Repairs unused;
  Scanner ahead(source, unused);
  ahead.move_to(at + 1);
  if (ahead.peek() == '#' || !ahead.skip_blanks()) return false;  // "[###   ]" is a progress bar.
  if (ahead.at_quote()) return true;
  if (bracket == '{') {
    return source.text[at - 1] != '$' && !ahead.read_word().empty() && ahead.peek() == ':';
  }
  return ahead.peek() == '{' ||
         (starts_line && (ahead.peek() == '[' || ahead.peek() == ']' || ahead.at_end()));
}

/// Skips other text, up to the end of its line or the start of a document.
Status skip_other_text(Scanner& scanner) {
  const SourceText& source = scanner.source();
  const std::string& text = source.text;
  const TextOffset start = scanner.at();
  TextOffset at = start;
  int open_brackets = 0;
  for (; at < text.size() && text[at] != '\n' && !opens_document(source, at, false); ++at) {
    if (text[at] == '[' || text[at] == '{') ++open_brackets;
    if (text[at] == ']' || text[at] == '}') --open_brackets;
    if (open_brackets < 0) {
      return source.error_at(at, fmt::format("this {} closes nothing", text[at]),
                             "There is a closing bracket too many, here or earlier, or the start "
                             "of the file is missing.");
    }
    if (text[at] == '"' && text[at + 1] == ':') {
      return source.error_at(start, "this is outside the JSON document's braces",
                             "The start of the file is missing, or a } comes too early.");
    }
  }
  if (trim(std::string_view(text).substr(start, at - start)) != ",") {
    scanner.repairs().note(start, "ignored text outside the JSON");
  }
  scanner.move_to(at);
  return {};
}

bool mentions(std::string_view text, std::string_view phrase) {
  return lower_case(text).find(phrase) != std::string::npos;
}

constexpr std::string_view current_heading = "current partition replica assignment";
constexpr std::string_view proposed_heading = "proposed partition reassignment configuration";

}  // namespace

Result<FoundDocuments> find_documents(const SourceText& source, LooseJson& json, Repairs& repairs) {
  const std::string_view text = source.text;
  Scanner scanner(source, repairs);
  FoundDocuments found;
  TextOffset previous_end = 0;
  while (true) {
    REGENT_TRY(scanner.skip_blanks());
    if (scanner.at_end()) break;
    const TextOffset start = scanner.at();
    if (!opens_document(source, start, true)) {
      REGENT_TRY(skip_other_text(scanner));
      continue;
    }
    REGENT_ASSIGN(root, json.parse(scanner));
    found.documents.push_back({root, text.substr(start, scanner.at() - start),
                               text.substr(previous_end, start - previous_end)});
    previous_end = scanner.at();
  }
  found.text_after = text.substr(previous_end);
  return found;
}

Result<LooseValue> choose_document(const SourceText& source, const FoundDocuments& found,
                                   Repairs& repairs) {
  const std::vector<FoundDocument>& documents = found.documents;
  const FoundDocument& first = documents.front();
  const FoundDocument& last = documents.back();
  if (mentions(found.text_after, proposed_heading)) {
    return Scanner(source, repairs).cut_short("the output of --generate, before the proposed plan");
  }
  if (documents.size() == 2 && mentions(last.text_before, proposed_heading) &&
      !mentions(first.text_before, proposed_heading)) {
    repairs.note(last.root.at(), "took the proposed plan from the output of --generate");
    return last.root;
  }
  const auto other = std::ranges::find_if(
      documents, [&](const FoundDocument& document) { return document.text != first.text; });
  if (other != documents.end()) {
    return source.error_at(
        other->root.at(),
        fmt::format("a second JSON document starts here, after the one on line {}",
                    source.line_of(first.root.at())),
        "Keep only the one you mean. Of the two that --generate prints, the first is the current "
        "assignment and the second is the proposed one.");
  }
  if (documents.size() > 1) repairs.note(last.root.at(), "ignored a copy of the same document");
  if (mentions(first.text_before, current_heading)) {
    repairs.note(first.root.at(),
                 "this is the assignment from before a reassignment, so it is the rollback plan");
  }
  return first.root;
}

}  // namespace regent
