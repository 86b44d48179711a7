// The numbers that components declare. One has a modality (null for the person's own), a name, a column, and,
// where the run's meta file was at hand, a meaning and a unit or range.

const measureTitle = (measure) => (measure.modality ? `${measure.modality} ${measure.name}` : measure.name);
const short = (value) => value.toLocaleString("en", Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
const amount = (measure, value) => `${short(value)} ${measure.unit ?? ""}`.trim();
const span = ([low, high]) => `${short(low)} to ${short(high)}`;
const placeIn = ([low, high], value) => (high > low ? (value - low) / (high - low) : 0.5);

function measureOf(person, measure) {
  const values = (measure.modality === null ? person : person.modalities?.[measure.modality])?.values ?? {};
  return Object.hasOwn(values, measure.name) ? values[measure.name] : undefined;
}

function measureBars(look, person) {
  const rows = look.measures.flatMap((measure) => {
    if (hasChances(person) && Object.hasOwn(person.scores, measure.name)) return []; // they are the scores' bars
    const value = measureOf(person, measure);
    if (value === undefined) return [];
    return [
      el("span", { title: measure.meaning ?? false }, measureTitle(measure)),
      measure.range ? el("span.track", el("span", { style: { width: `${100 * placeIn(measure.range, value)}%` } })) : el("span"),
      el("span.number", amount(measure, value)),
    ];
  });
  return rows.length > 0 && el("div.bars.measures", rows);
}

// A line for each measure of a lane. Without a declared range, all people of the video share that of their values.
function measureCharts(look, video, lane, hidden) {
  const x = timeScale(video);
  return lane.measures.map(({ column, mean, values }) => {
    const measure = look.measures.find((one) => one.column === column), range = measure.range ?? video.extents[column];
    const steps = lane.rows.map((row, at) => {
      if (values[at] === null) return "";
      const before = lane.rows[at - 1], isJoined = before?.[BIN] === row[BIN] - 1 && before[SEEN] > 50 && values[at - 1] !== null;
      const left = x(row[BIN]), right = left + ((x(row[BIN] + 1) - left) * row[SEEN]) / 100;
      return `${isJoined ? "L" : "M"}${left},${100 - 100 * placeIn(range, values[at])}H${right}`;
    });
    const frame = { viewBox: `0 -8 ${CHART_WIDTH} 116`, preserveAspectRatio: "none", role: "img" };
    return el("div.measure", { hidden: hidden.has(measure.modality), "data-modality": measure.modality ?? "", title: measure.meaning ?? false },
      el("p.muted", el("span", `${measureTitle(measure)}: mean ${amount(measure, mean)}`), el("span", span(range))),
      svg("svg", { ...frame, "aria-label": `${measureTitle(measure)} of ${lane.title}` }, svg("path", { d: steps.join("") })));
  });
}

// A checkbox for each modality's lines. `hidden` is the set of those that are off; the caller keeps it from page to page.
function measureSwitches(look, video, hidden) {
  const modalities = new Set(look.measures.filter((one) => Object.hasOwn(video.extents, one.column)).map((one) => one.modality));
  const flip = (modality) => ({ target }) => {
    hidden[target.checked ? "delete" : "add"](modality);
    for (const chart of target.closest("article").querySelectorAll(".measure")) chart.hidden = hidden.has(chart.dataset.modality || null);
  };
  return modalities.size > 0 && el("div.controls.muted", "Measures:", [...modalities].map((modality) =>
    el("label", el("input", { type: "checkbox", checked: !hidden.has(modality), onchange: flip(modality) }), ` ${modality ?? "overall"}`)));
}

function measureGlossary(measures) {
  const row = (one) => el("tr", el("td", one.column), el("td", [one.range && span(one.range), one.unit].filter(Boolean).join(" ")), el("td", one.meaning));
  const described = measures.filter((one) => one.meaning);
  return described.length > 0 && el("section.card.glossary", el("h2", "Measures"), table(["Column", "Scale", "Meaning"], described.map(row)));
}
