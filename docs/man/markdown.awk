# Turns pages of docs/ into one man page. It knows only the Markdown that they use: headings,
# paragraphs, lists, tables, code and links. Needs LC_ALL=C, since it matches UTF-8 as bytes.
#
# Variables: name and section; version; summary, for NAME; help, a command whose "Usage:" lines
# are the synopsis; pages, a list of FILE.md=NAME(SECTION) for every page that is in a man page.

function replace(text, old, new,    done, at) {
  while ((at = index(text, old)) > 0) {
    done = done substr(text, 1, at - 1) new
    text = substr(text, at + length(old))
  }
  return done text
}

# preconv, which `man` runs, takes care of the other characters.
function escape(text) {
  return replace(replace(text, "\\", "\\e"), "…", "...")
}

# So that what is copied from the page is what a shell expects.
function literal(text) {
  text = replace(replace(escape(text), "-", "\\-"), "'", "\\(aq")
  return replace(replace(replace(text, "`", "\\(ga"), "~", "\\(ti"), "^", "\\(ha")
}

# The path from docs/ of a file that the current page, one folder below docs/, links to.
function from_docs(file,    folders, count) {
  count = split(FILENAME, folders, "/")
  return sub(/^\.\.\//, "", file) || count < 2 ? file : folders[count - 1] "/" file
}

function link(label, target,    file, page, place, is_name) {
  file = target
  sub(/#.*/, "", file)
  if (file == "")
    return label
  page = from_docs(file)
  place = page in man_page ? man_page[page] : page
  is_name = label ~ /\.md$/
  if (place == name "(" section ")")
    return is_name ? "the section " title_of(file) : label
  if (is_name || index(place, label "(") == 1)
    return place
  return label " (see " place ")"
}

function title_of(file,    path, line) {
  path = FILENAME
  sub(/[^\/]*$/, file, path)
  getline line <path
  close(path)
  return toupper(substr(line, 3))
}

function inline(text,    parts, count, i, done) {
  while (match(text, /\[[^][]+\]\([^() ]+\)/)) {
    done = done substr(text, 1, RSTART - 1)
    split(substr(text, RSTART + 1, RLENGTH - 2), parts, /\]\(/)
    text = substr(text, RSTART + RLENGTH)
    done = done link(parts[1], parts[2])
  }
  count = split(done text, parts, "`")
  done = ""
  for (i = 1; i <= count; i++)
    done = done (i % 2 ? emphasis(escape(parts[i])) : code(parts[i]))
  return done
}

# A long list may break after its commas.
function code(text) {
  return "\\fB" (length(text) > 40 ? replace(literal(text), ",", ",\\:") : literal(text)) "\\fR"
}

function emphasis(text) {
  while (match(text, /\*\*?[A-Za-z][^*]*\*\*?/))
    text = substr(text, 1, RSTART - 1) "\\fI" replace(substr(text, RSTART, RLENGTH), "*", "") \
      "\\fR" substr(text, RSTART + RLENGTH)
  return text
}

function put(text) {
  print (text ~ /^[.']/ ? "\\&" : "") text
}

# A paragraph is gathered first, since a link or code may span its lines.
function finish_block() {
  if (paragraph != "")
    put(inline(paragraph))
  if (block == "code" || block == "fence")
    print ".EE\n.RE"
  paragraph = block = ""
  blank_lines = 0
}

function start_block(kind, request) {
  finish_block()
  block = kind
  if (request != "")
    print request
}

function heading(level, text) {
  start_block("", level < 3 ? ".SH" : ".SS")
  put(inline(level < 3 ? toupper(text) : text))
}

function split_row(row, cells,    count, i) {
  gsub(/^\| *| *\|$/, "", row)
  count = split(replace(row, "\\|", SUBSEP), cells, / *\| */)
  for (i = 1; i <= count; i++)
    cells[i] = inline(replace(cells[i], SUBSEP, "|"))
  return count
}

# A table becomes a list, which fits any width. Headings stay where a cell would be unclear.
function table_row(row,    cells, count, i) {
  count = split_row(row, cells)
  print ".TP"
  put(cells[1])
  for (i = 2; i <= count; i++) {
    if (i > 2)
      print ".br"
    put((count > 2 ? "\\fI" headings[i] ":\\fR " : "") cells[i])
  }
}

function start_table(row) {
  start_block("table")
  if (split_row(row, headings) > 2)
    print ".PP\n\\fI" headings[1] "\\fR"
  else if (headings[2] != "Meaning" || row ~ /`/)
    print ".PP\n\\fI" headings[1] "\\fR / \\fI" headings[2] "\\fR"
}

function synopsis(    line, started) {
  while ((help | getline line) > 0) {
    if (!sub(/^(Usage:|      ) sled/, "sled", line))
      continue
    if (!started++)
      print ".SH SYNOPSIS"
    print ".TP\n\\fB" name "\\fR" literal(substr(line, length(name) + 1))
    print ".PD 0"
  }
  print ".PD"
  if (close(help) != 0 || !started) {
    print "markdown.awk: no usage from: " help >"/dev/stderr"
    exit 1
  }
}

BEGIN {
  for (n = split(pages, entries, " "); n > 0; n--) {
    split(entries[n], pair, "=")
    man_page[pair[1]] = pair[2]
  }
  print ".\\\" -*- coding: UTF-8 -*-\n.\\\" Generated from Sled's docs/."
  print ".TH " toupper(name) " " section " \"\" \"Sled " version "\" \"Sled Manual\""
  print ".nr HY 0\n.nh\n.ad l"
  print ".SH NAME\n" summary
  if (help != "")
    synopsis()
}

block == "fence" { if (/^```/) finish_block(); else put(literal($0)); next }
/^```/ { start_block("fence", ".PP\n.RS 2\n.EX"); next }
/^$/ { if (block == "code") blank_lines++; else finish_block(); next }
/^    / && (block == "" || block == "code") {
  if (block == "")
    start_block("code", ".PP\n.RS 2\n.EX")
  for (; blank_lines > 0; blank_lines--)
    print ""
  put(literal(substr($0, 5)))
  next
}
/^#+ / { heading(length($1), NR == 1 && help != "" ? "Description" : substr($0, length($1) + 2)); next }
/^\|---/ || /^!\[/ { next }
/^\|/ { if (block == "table") table_row($0); else start_table($0); next }
/^- / { start_block("text", ".IP \\(bu 2"); paragraph = substr($0, 3); next }
/^[0-9]+\. / && (block == "" || block == "steps") {
  start_block("steps", ".IP " $1 " 3")
  paragraph = substr($0, length($1) + 2)
  next
}
{
  if (paragraph == "")
    start_block("text", ".PP")
  sub(/^ +/, "")
  paragraph = paragraph (paragraph == "" ? "" : " ") $0
}

END {
  finish_block()
  print ".SH SEE ALSO"
  for (n = 1; n in entries; n++) {
    split(entries[n], pair, "=")
    if (pair[2] != name "(" section ")" && !listed[pair[2]]++)
      others = others (others == "" ? "" : ", ") pair[2]
  }
  print others "\n.PP\nFiles named *.md are pages of Sled's documentation, in docs/ of its source."
}
