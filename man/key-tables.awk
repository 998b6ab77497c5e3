# Copies an scdoc source, and turns each line "; keys FILE HEADING" into the table of keys under that
# heading of docs/FILE. The keys are thus described once.

function scdoc(text) {
  gsub(/ See \[[^]]*\]\([^)]*\)\./, "", text)
  gsub(/[*_]/, "\\\\&", text)
  gsub(/`/, "*", text)
  gsub(/^ +| +$/, "", text)
  return text
}

function print_entry(row, titles,   cells, count, at, names, notes, cell) {
  count = split(row, cells, "|") - 1
  for (at = 2; at < count; ++at) {
    cell = scdoc(cells[at])
    if (cell == "" || cell == names) continue
    if (titles[at] ~ /Default/) notes = notes " Default: " cell "."
    else if (names == "") names = cell
    else notes = notes " For every topic: " cell "."
  }
  printf "%s\n\t%s%s\n\n", names, scdoc(cells[count]), notes
}

function print_table(file, heading,   line, inside, rows, titles) {
  while ((getline line < file) > 0) {
    if (line ~ /^#+ /) inside = line == "## " heading
    if (!inside || line !~ /^\|/) continue
    if (++rows == 1) split(line, titles, "|")
    if (rows > 2) print_entry(line, titles)
  }
  close(file)
  if (rows > 2) return
  print FILENAME ": " file " has no table under " heading > "/dev/stderr"
  exit 1
}

$1 == ";" && $2 == "keys" {
  heading = $0
  sub(/^; keys [^ ]+ /, "", heading)
  print_table(docs "/" $3, heading)
  next
}
{ print }
