// A video's timelines: for each person their faces, a field for their name, and their charts.

const LANES_PER_PAGE = 8;
const MOST_FACES_SHOWN = 6;

const whoIs = (person) => person.name || person.id;
const isIn = (lane, person) => lane.parts.some((part) => part.name === whoIs(person) || part.name === person.id);

// `actions` has `pick(lane, seconds, fits, from, to)`, `visit(track)`, `rename(part, text)` and `nameOf(part)`.
function laneBlock(look, video, lane, hidden, actions) {
  const heading = el("p", el("b", lane.title), " ", el("span.muted", laneSummary(lane)));
  const clash = lane.overlaps && el("p.error", "These ids are in view at the same time. If they are two people, give them two names.");
  const charts = el("div.charts", { onclick: (event) => pickInLane(video, lane, event, actions.pick) },
    laneChart(look, video, lane), measureCharts(look, video, lane, hidden), el("div.cursor"));
  const naming = lane.name !== null && lane.parts.map((part) => nameField(part, actions));
  return el("div.lane", el("div.who", naming), el("div", heading, clash, charts, timeAxis(video)));
}

function nameField(part, actions) {
  const ids = part.tracks.map((track) => track.id).join(", ");
  const face = (track) => el("button.face", { title: `Show id ${track.id}`, onclick: () => actions.visit(track) },
    track.picture ? el("img", { src: track.picture, alt: `Id ${track.id}` }) : null, el("span", track.id));
  const field = el("input.screen", {
    value: actions.nameOf(part), placeholder: "Name", list: "names", autocomplete: "off", "aria-label": `Name of id ${ids}`,
    "data-key": JSON.stringify(part.name), onchange: () => actions.rename(part, field.value),
  });
  return el("div", el("div.faces", part.tracks.slice(0, MOST_FACES_SHOWN).map(face)), field);
}

// A step of the timeline can stand for many frames, so the click's height tells which kind of frame is meant.
function pickInLane(video, lane, event, pick) {
  const box = event.currentTarget.firstChild.getBoundingClientRect(), { edges } = video;
  const timeAt = (x) => edges[0] + ((edges.at(-1) - edges[0]) * (x - box.left)) / box.width;
  const seconds = timeAt(event.clientX), height = (CHART_HEIGHT * (box.bottom - event.clientY)) / box.height;
  const binAt = (time) => Math.min(Math.max(edges.findLastIndex((edge) => edge <= time), 0), edges.length - 2);
  const row = lane.rows.find((one) => one[BIN] === binAt(seconds));
  const [first, last] = [binAt(timeAt(event.clientX - 2)), binAt(timeAt(event.clientX + 2))]; // a mark can be under a pixel wide
  const near = lane.rows.filter((one) => one[BIN] >= first && one[BIN] <= last);
  let fits;
  if (height > 100 && near.some((one) => one[FLAG])) fits = (person) => person?.anomaly?.flagged;
  else if (!row || (height > row[SEEN] && height <= 100)) fits = (person) => !person;
  else if (height >= 0 && height <= 100 && near.some((one) => isGap(one) && height >= below(one, Infinity))) fits = (person) => person && !person.emotion;
  pick(lane, seconds, lane.name !== null && fits, edges[first], edges[last + 1]);
}
