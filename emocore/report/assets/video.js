// One video: the frame at the cursor with its people, beside the timelines, the quality report and the episodes.

const CARDS_OPEN_IN_VIDEO = 2;

// `file` is the video itself, if the page has it. `update` takes the same video once more of it has been analysed.
function videoCard(look, video, names, file, onRenamed) {
  const first = momentAt(video, 0), opened = new Set(first.people.slice(0, CARDS_OPEN_IN_VIDEO).map((person) => person.id));
  const nameOf = (person) => names.nameOf(video.source, whoIs(person));
  const titleOf = (who) => names.nameOf(video.source, who) || (isNamed(who) ? who : `Person ${who}`);
  const cards = peoplePanel(look, opened, nameOf), marks = overlay(look, reveal, nameOf);
  const playing = player(video, first, marks.root, follow, (seconds) => jumpTo(momentAt(video, playing.snapped(seconds))));
  const [length, time, context, switches, key, quality, episodes, planeHolder] = ["p.muted", "b", "div", "div", "div", "div", "div", "div"].map((tag) => el(tag));
  const hidden = new Set(), listState = { tier: "gap" }, suggestions = el("datalist", { id: "names" });
  const actions = { pick, visit, rename, nameOf: (part) => names.nameOf(video.source, part.name) };
  const pages = pager([], LANES_PER_PAGE, (some) => some.map((lane) => laneBlock(look, video, lane, hidden, actions)));
  const laneHolder = el("div.lanes", pages.root), source = el("div");
  const frameSide = el("div.frame", playing.root, el("div.details", el("p", time), source, cards.root, context));
  const root = el("article.card", el("h3", video.source), length,
    el("div.split.video", frameSide, el("div", switches, laneHolder, key, suggestions, quality, episodes, planeHolder)));
  let chart, drawn, lanes, redrawing, current = first, cursor = [first.time_s, true];

  function show(frame) {
    current = frame;
    time.textContent = `${clock(frame.time_s, 2)}, frame ${frame.frame}`;
    refill(context, situation(look, frame));
    cards.show(frame);
    chart.mark(frame.people);
  }
  // Between two frames that the page holds whole, the boxes come from the sketches.
  function draw(seconds, isExact) {
    const wanted = isExact || video.moments.length === video.frames ? current : video.sketches[indexAt(video.sketches, seconds)];
    if (wanted !== drawn) marks.show(wanted === current ? current : sketchAt(video, seconds, current));
    [drawn, cursor] = [wanted, [seconds, isExact]];
    marks.root.hidden = seconds > video.edges.at(-1) + 0.5; // the rest was not analysed
    laneHolder.style.setProperty("--cursor", Math.min((seconds - video.edges[0]) / (video.edges.at(-1) - video.edges[0]), 1));
  }
  function follow(seconds) {
    if (video.moments[indexAt(video.moments, seconds)][0] !== current.time_s) show(momentAt(video, seconds));
    draw(seconds, false);
  }
  function jumpTo(frame, seconds = frame.time_s) {
    show(frame);
    draw(seconds, seconds === frame.time_s);
    playing.seek(seconds);
  }
  function reveal(id) {
    marks.pick(id);
    if (id !== undefined) cards.reveal(id);
    playing.root.scrollIntoView({ block: "nearest" });
  }
  function revealLane(lane) {
    reveal(current.people.find((person) => isIn(lane, person))?.id ?? lane.tracks[0]?.id);
  }
  function goTo(seconds) {
    jumpTo(momentAt(video, playing.snapped(seconds)), playing.snapped(seconds));
    reveal();
  }
  function pick(lane, seconds, fits, from, to) {
    const isFit = (frame) => fits(frame.people.find((person) => isIn(lane, person)));
    const listed = [...video.episodes.gap.listed, ...video.episodes.anomaly.listed].filter((one) => one.frame && one.start_s < to && one.end_s > from);
    const found = fits && (frameThat(video, isFit, seconds, from, to) ?? listed.map((one) => fullest(video, one.frame)).find(isFit));
    jumpTo(found || momentAt(video, playing.snapped(seconds)));
    revealLane(lane);
  }
  function visit(track) {
    goTo(track.time_s);
    reveal(track.id);
  }
  function openEpisode(episode) {
    const inside = video.moments.find(([seconds]) => seconds >= episode.start_s - SAME_TIME_S && seconds < episode.end_s);
    if (episode.frame) jumpTo(fullest(video, episode.frame));
    else goTo(inside?.[0] ?? episode.start_s);
    const lane = lanes.find((one) => one.parts.some((part) => part.name === episode.who));
    if (lane) pages.turnToItem(lane);
    if (lane) revealLane(lane);
  }
  function rename(part, text) {
    names.rename(video, part.name, text);
    onRenamed();
    redrawSoon();
  }
  // Once the focus has moved on, and the click that moved it has landed.
  function redrawSoon() {
    clearTimeout(redrawing);
    redrawing = setTimeout(() => (root.matches(":active") ? redrawSoon() : redraw()), root.matches(":active") ? 50 : 0);
  }
  function redraw() {
    const focused = laneHolder.contains(document.activeElement) && document.activeElement;
    lanes = lanesByName(video, names);
    chart = plane(look, lanes);
    length.textContent = lengthOf(video);
    pages.update(lanes);
    refill(switches, measureSwitches(look, video, hidden));
    refill(key, lanes.length > 0 && legend(look, lanes));
    refill(suggestions, names.namesIn(video).map((name) => el("option", { value: name })));
    refill(quality, qualityReport(video, titleOf, goTo));
    refill(episodes, episodeList(video, titleOf, openEpisode, listState));
    refill(planeHolder, !chart.isEmpty && [el("h4", "Valence and arousal"), chart.root]);
    show(current);
    drawn = null;
    draw(...cursor);
    const again = [...laneHolder.querySelectorAll("input, button")].find((one) => focused && one.title === focused.title
      && one.dataset.key === focused.dataset.key && one.textContent === focused.textContent);
    again?.focus({ preventScroll: true });
  }
  function update(later) {
    playing.update((video = later));
    // A name that is being typed, or a list that is open, must not be swept away.
    const busy = root.querySelector(".who input:focus, .episodes select:focus");
    if (busy) busy.onblur = redrawSoon;
    else if (root.matches(":active")) redrawSoon();
    else redraw();
  }
  async function playUpload() {
    const playable = await playing.open(file);
    if (playable) playing.use(playable);
    else refill(source, el("p.muted.screen", "This browser cannot play the file, so stills stand in for it."));
  }

  redraw();
  if (file) playUpload();
  else refill(source, video.note && el("p.muted.note", video.note), fileChooser(video, first, playing));
  return { root, openEpisode, update };
}

function lengthOf({ duration_s, last_s, frames, edges }) {
  const analysed = `${counted(frames, "frame")} analysed`, reached = `${analysed}, the last at ${clock(last_s)}`;
  if (duration_s === null) return reached;
  return `${clock(duration_s)} long, ${duration_s - edges.at(-1) > 1 ? reached : analysed}`;
}
