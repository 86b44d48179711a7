// A video's charts. A lane's row is [bin, percent in view, flag, valence, arousal, ...each label's percent].

const [BIN, SEEN, FLAG, VALENCE, AROUSAL, FIRST_LABEL] = [0, 1, 2, 3, 4, 5];
const CHART_WIDTH = 1000;
const CHART_HEIGHT = 116; // scores take 100, and flags lie above them
const below = (row, place) => sum(row.slice(FIRST_LABEL, FIRST_LABEL + place));
const isGap = (row) => row[SEEN] - below(row, Infinity) > 1; // beyond rounding
const timeScale = ({ edges }) => (bin) => (CHART_WIDTH * (edges[bin] - edges[0])) / (edges.at(-1) - edges[0]);

// Scores are stacked from the bottom. What is left of the time in view is a gap.
function laneChart(look, video, lane) {
  const x = timeScale(video);
  const column = (row, low, high) => (high > low ? `M${x(row[BIN])},${100 - low}H${x(row[BIN] + 1)}V${100 - high}H${x(row[BIN])}Z` : "");
  const band = (lowOf, highOf) => lane.rows.map((row) => column(row, lowOf(row), highOf(row))).join("");
  const stacks = lane.labels.map((label, place) =>
    svg("path", { d: band((row) => below(row, place), (row) => below(row, place + 1)), fill: look.colour(label) }));
  const frame = { viewBox: `0 -16 ${CHART_WIDTH} ${CHART_HEIGHT}`, preserveAspectRatio: "none", role: "img" };
  return svg("svg.chart", { ...frame, "aria-label": `Timeline of ${lane.title}` },
    svg("path.gap", { d: band(() => 0, (row) => (isGap(row) ? row[SEEN] : 0)) }),
    stacks,
    svg("path.flagged", { d: band(() => 104, (row) => CHART_HEIGHT * row[FLAG]) }));
}

function laneSummary(lane) {
  const named = lane.named_s.toSorted((a, b) => b[1] - a[1]), share = sum(named.map(([, seconds]) => seconds)) / lane.seen_s;
  const reading = named.length ? `, read ${percent(share)} of it, most often ${named[0][0]}` : ", no emotion named";
  return `in view for ${clock(lane.seen_s)}${reading}`;
}

function timeAxis(video) {
  const start = video.edges[0], length = video.edges.at(-1) - start;
  return el("div.axis", [0, 0.25, 0.5, 0.75, 1].map((share) => el("span", clock(start + share * length, length < 60 ? 1 : 0))));
}

function legend(look, lanes) {
  const labels = new Set(lanes.flatMap((lane) => lane.labels));
  const isFlagged = lanes.some((lane) => lane.rows.some((row) => row[FLAG]));
  return el("p.legend", [...labels].map((label) => chip(look, label)),
    el("span.chip.gap", "in view, not read"), isFlagged && el("span.chip.flag", "cues disagree"));
}

// The valence-arousal plane: a dot for each bin of each lane, and a numbered ring for each person of the open frame.
function plane(look, lanes) {
  const place = (valence, arousal) => [((valence - 1) / 9) * 200, ((10 - arousal) / 9) * 200];
  const dots = new Map();
  for (const lane of lanes) {
    for (const row of lane.rows.filter((one) => one[VALENCE] !== null && one[AROUSAL] !== null)) {
      const shares = row.slice(FIRST_LABEL), most = Math.max(...shares);
      const label = most > 0 ? lane.labels[shares.indexOf(most)] : null;
      dots.set(label, `${dots.get(label) ?? ""}M${place(row[VALENCE], row[AROUSAL])}h0`);
    }
  }
  const rings = svg("g");
  const caption = (x, y, text, turn = 0) => svg("text", { transform: `translate(${x},${y}) rotate(${turn})` }, text);
  const root = svg("svg.plane", { viewBox: "-18 -8 226 228", role: "img", "aria-label": "Valence and arousal" },
    svg("path.grid", { d: "M0,0H200V200H0ZM100,0V200M0,100H200" }),
    caption(100, 210, "1 · unpleasant     valence     pleasant · 10"), caption(-9, 100, "1 · calm     arousal     excited · 10", -90),
    [...dots].map(([label, d]) => svg("path.dots", { d, stroke: look.colour(label) })), rings);
  function mark(people) {
    rings.replaceChildren(...people.filter((person) => person.valence != null && person.arousal != null).map((person) => {
      const [cx, cy] = place(person.valence, person.arousal);
      return svg("g", svg("circle", { cx, cy, r: 7 }), caption(cx, cy, person.id));
    }));
  }
  return { root, mark, isEmpty: dots.size === 0 };
}
