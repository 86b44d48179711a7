// The names that the reader gives to people, and the table that hands them to `--people`.
// A lane's `name` is what the results call its person: their name or, without one, their id.

const isNamed = (who) => typeof who === "string";
const tidy = (name) => name.normalize().trim().replace(/\s+/g, " ");

function register() {
  const typed = new Map(), keyOf = (source, who) => JSON.stringify([source, who]);
  let isUnsaved = false;
  const nameOf = (source, who) => typed.get(keyOf(source, who)) ?? (isNamed(who) ? who : "");
  const namesIn = (video) => [...new Set(video.lanes.map((lane) => nameOf(video.source, lane.name)).filter(Boolean))];

  // Names that differ only in capitals are one.
  function rename(video, who, text) {
    typed.set(keyOf(video.source, who), "");
    typed.set(keyOf(video.source, who), namesIn(video).find((name) => name.toLowerCase() === tidy(text).toLowerCase()) ?? tidy(text));
    isUnsaved = true;
  }
  // The rows of the table that the report was made with, if any, then a row for each other track with a name.
  function rowsOf({ table, videos }) {
    const listed = new Set(table.rows.map((row) => keyOf(row.file, row.name)));
    const added = videos.flatMap(({ source, lanes }) => lanes.filter((lane) => !listed.has(keyOf(source, lane.name)))
      .flatMap((lane) => lane.tracks.map(({ id }) => ({ file: source, name: lane.name, id }))));
    return [...table.rows, ...added].map((row) => ({ ...row, name: nameOf(row.file, row.name) })).filter((row) => row.name);
  }
  function save(view) {
    const rows = rowsOf(view), corners = rows.some((row) => row.seat) ? ["x1", "y1", "x2", "y2"] : [];
    const cellsOf = (row) => [row.file, row.id, row.name, ...corners.map((_, at) => row.seat?.[at]), ...view.table.notes.map((_, at) => row.notes?.[at])];
    const lines = [["file", "id", "name", ...corners, ...view.table.notes], ...rows.map(cellsOf)];
    download("people.csv", ["\ufeff", ...lines.map((cells) => `${cells.map(csvCell).join()}\r\n`)]);
    isUnsaved = false;
  }
  return { nameOf, namesIn, rename, rowsOf, save, entries: () => [...typed], restore: (entries) => entries.forEach((one) => typed.set(...one)), isUnsaved: () => isUnsaved };
}

// The apostrophe keeps a spreadsheet from running the text as a formula.
function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  const text = value.replace(/^[=+\-@]/, "'$&");
  return /[",;|\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

// The lanes as they are drawn: those with one name become one. Each has its `title`, and the `parts` that it is made of.
function lanesByName(video, names) {
  const byName = Map.groupBy(video.lanes, (lane) => names.nameOf(video.source, lane.name) || lane);
  const lanes = [...byName].map(([name, parts]) => {
    const ids = parts[0].tracks.map((track) => track.id).join(", ");
    const title = isNamed(name) ? name : parts[0].name === null ? "Group" : `Person ${ids}`;
    return { ...(parts.length > 1 ? joinedLane(parts) : parts[0]), title, parts, tracks: parts.flatMap((part) => part.tracks) };
  });
  return lanes.sort((a, b) => (b.name === null) - (a.name === null) || b.seen_s - a.seen_s);
}

function joinedLane(parts) {
  const labels = [...new Set(parts.flatMap((part) => part.labels))];
  const columns = [...new Set(parts.flatMap((part) => part.measures.map((line) => line.column)))];
  const lineOf = (part, column) => part.measures.find((line) => line.column === column);
  const pieces = parts.flatMap((part) => part.rows.map((row, at) => ({ part, row, at }))).sort((a, b) => a.row[BIN] - b.row[BIN]);
  const bins = [...Map.groupBy(pieces, ({ row }) => row[BIN]).values()];
  function mean(some, valueOf, weightOf = ({ row }) => row[SEEN] || 1) {
    const known = some.filter((one) => valueOf(one) != null);
    return known.length ? sum(known.map((one) => valueOf(one) * weightOf(one))) / sum(known.map(weightOf)) : null;
  }
  const seenIn = (some) => sum(some.map(({ row }) => row[SEEN]));
  function rowOf(some) {
    const share = (label) => sum(some.map(({ part, row }) => (part.labels.includes(label) ? row[FIRST_LABEL + part.labels.indexOf(label)] : 0)));
    return [some[0].row[BIN], Math.min(seenIn(some), 100), Math.max(...some.map(({ row }) => row[FLAG])),
      mean(some, ({ row }) => row[VALENCE]), mean(some, ({ row }) => row[AROUSAL]),
      ...labels.map((label) => (share(label) * 100) / Math.max(seenIn(some), 100))];
  }
  const named = Map.groupBy(parts.flatMap((part) => part.named_s), ([label]) => label);
  return {
    name: parts[0].name,
    labels,
    rows: bins.map(rowOf),
    seen_s: sum(parts.map((part) => part.seen_s)),
    named_s: [...named].map(([label, times]) => [label, sum(times.map(([, seconds]) => seconds))]),
    measures: columns.map((column) => ({
      column,
      mean: mean(parts, (part) => lineOf(part, column)?.mean, (part) => lineOf(part, column).known_s),
      values: bins.map((some) => mean(some, ({ part, at }) => lineOf(part, column)?.values[at])),
    })),
    overlaps: bins.some((some) => seenIn(some) > 100 + some.length), // beyond rounding
  };
}
