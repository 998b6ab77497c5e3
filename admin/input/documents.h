#pragma once

// Finds the JSON in a file that may also hold headings, code fences, log lines or a shell prompt.

#include <vector>

#include "admin/input/loose_json.h"

namespace regent {

struct FoundDocument {
  LooseValue root;
  std::string_view text;
  std::string_view text_before;  ///< The text since the previous document.
};

struct FoundDocuments {
  std::vector<FoundDocument> documents;
  std::string_view text_after;
};

/// Text around the documents is ignored with a note, unless it looks like the remains of JSON:
/// then part of the file may be missing.
Result<FoundDocuments> find_documents(const SourceText& source, LooseJson& json, Repairs& repairs);

/// The one document that the file means: its only one, or the proposed half of what `--generate`
/// prints. `found` holds at least one.
Result<LooseValue> choose_document(const SourceText& source, const FoundDocuments& found,
                                   Repairs& repairs);

}  // namespace regent
