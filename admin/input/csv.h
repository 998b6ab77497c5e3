#pragma once

// Tables as spreadsheets save them.

#include <vector>

#include "admin/input/repairs.h"

namespace regent {

struct CsvField {
  std::string text;  ///< Without quotes, or blanks around it.
  TextOffset at = 0;
};
using CsvRow = std::vector<CsvField>;

/// The rows that are not wholly empty. A line for which `is_remark` holds is skipped, with a note.
Result<std::vector<CsvRow>> read_csv_rows(const SourceText& source, char separator,
                                          bool (*is_remark)(std::string_view line),
                                          Repairs& repairs);

/// A whole number from 0 to `most`, also as a spreadsheet shows one: "1200.00" or "1 200 000".
/// `what` names it in an error, as in "an offset".
Result<std::int64_t> read_csv_number(const SourceText& source, const CsvField& field,
                                     std::string_view what, std::int64_t most);

}  // namespace regent
