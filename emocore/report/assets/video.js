// One video: its timelines, the frame at the cursor, the valence-arousal plane and the gaps.

const LANES_PER_PAGE = 8;
const FRESH_S = 0.3; // while playing, older boxes would sit in the wrong place
const PICTURES_LAST_S = 10;

// `file` is the video itself, if the page has it.
function videoCard(look, video, file) {
  const start = video.edges[0], length = video.edges.at(-1) - start;
  const lanes = video.lanes.toSorted((a, b) => (b.name === "group") - (a.name === "group") || b.seen_s - a.seen_s);
  const frames = frameReader(video.moments);
  const opened = new Set(lanes.filter((lane) => lane.name !== "group").slice(0, 2).map((lane) => lane.name));
  const [marks, context, cards, planeHolder] = [el("div"), el("div"), el("div"), el("div")];
  const cursor = el("div.cursor"), time = el("b");
  const slider = el("input", { type: "range", min: 0, max: video.moments.length - 1, value: 0, "aria-label": "Time" });
  const player = el("video", { controls: true, playsinline: true, hidden: true });
  const hidden = new Set();
  let chart, current;

  function show(frame) {
    current = frame;
    cursor.style.left = `${(100 * (frame.time_s - start)) / length}%`;
    slider.value = frames.indexAt(frame.time_s);
    time.textContent = `${clock(frame.time_s, 2)}, frame ${frame.frame}`;
    marks.replaceChildren(overlay(look, frame, (id) => reveal(cards, id)));
    context.replaceChildren(situation(look, frame));
    cards.replaceChildren(peopleCards(look, frame, opened));
    chart.mark(frame.people);
  }
  function jumpTo(frame, id) {
    if (id !== undefined) opened.add(id);
    show(frame);
    marks.hidden = false;
    if (player.src) player.currentTime = frame.time_s + 0.001;
  }
  function follow() {
    const index = frames.indexAt(player.currentTime + 0.001);
    const isHere = (seconds) => Math.abs(seconds - player.currentTime) < 0.002;
    if (video.moments[index][0] !== current.time_s && !isHere(current.time_s)) show(frames.at(index));
    marks.hidden = Math.abs(player.currentTime - current.time_s) > FRESH_S;
    if (!player.paused && player.isConnected) requestAnimationFrame(follow);
  }
  function showLanes(some) {
    chart = plane(look, some);
    planeHolder.replaceChildren(chart.root);
    if (current) chart.mark(current.people);
    const onclick = (event) => {
      const box = event.currentTarget.getBoundingClientRect();
      jumpTo(frames.at(frames.indexAt(start + (length * (event.clientX - box.left)) / box.width)));
    };
    return el("div.lanes", { onclick }, some.map((lane) =>
      el("div.lane", el("p", el("b", laneTitle(lane)), " ", el("span.muted", laneSummary(lane))), laneChart(look, video, lane),
        measureCharts(look, video, lane, hidden))), cursor, timeAxis(video));
  }

  slider.oninput = () => jumpTo(frames.at(Number(slider.value)));
  player.onplay = player.onseeked = follow;
  const root = el("article.card", el("h3", video.source),
    el("p.muted", `${clock(length)} long, ${counted(video.frames, "frame")} analysed`),
    measureSwitches(look, video, hidden), pager(lanes, LANES_PER_PAGE, showLanes), legend(look, lanes),
    el("div.controls", slider, time),
    el("div.split", el("div", stage(frames.at(0), player, marks), fileChooser(player, file, () => jumpTo(current)), context), cards),
    el("div.split", el("div", el("h4", "Valence and arousal"), planeHolder),
      el("div", el("h4", "Gaps"), gapList(video.gaps, (seconds) => jumpTo(frames.at(frames.indexAt(seconds)))))));
  show(frames.at(0));
  return { root, jumpTo };
}

// Moments are [time, JSON text]. Visual evidence is made only now and then, so a person borrows their latest.
function frameReader(moments) {
  const indexAt = (seconds) => Math.max(moments.findLastIndex(([time]) => time <= seconds), 0);
  function at(index) {
    const frame = JSON.parse(moments[index][1]);
    const recent = moments.slice(indexAt(frame.time_s - PICTURES_LAST_S), index).filter(([, text]) => text.includes('"pictures"'));
    for (const earlier of recent.reverse().map(([, text]) => JSON.parse(text))) {
      for (const person of frame.people) {
        const pictures = earlier.people.find((one) => one.id === person.id)?.pictures;
        person.pictures ??= pictures?.map((one) => ({ ...one, caption: `${one.caption} (at ${clock(earlier.time_s)})` }));
      }
    }
    return frame;
  }
  return { at, indexAt };
}

function fileChooser(player, file, onReady) {
  const note = el("span.muted", "To see the picture, choose the video file. It stays on this computer. ");
  const attach = (chosen) => { if (chosen) player.src = URL.createObjectURL(chosen); };
  const root = el("label.chooser", note, el("input", { type: "file", accept: "video/*", onchange: (event) => attach(event.target.files[0]) }));
  player.onloadedmetadata = () => { [player.hidden, root.hidden] = [false, true]; onReady(); };
  player.onerror = () => { [player.hidden, root.hidden] = [true, false]; note.textContent = "This browser cannot play that file. "; };
  attach(file);
  return root;
}

function gapList(gaps, onPick) {
  if (!gaps.count) return el("p.muted", "None: everyone in view was read throughout.");
  const row = (gap) => el("tr", el("td", el("button.link", { onclick: () => onPick(gap.start_s) }, clock(gap.start_s))),
    el("td", `${(gap.end_s - gap.start_s).toFixed(2)} s`), el("td", gap.id), el("td", gap.what));
  return [
    gaps.count > gaps.listed.length && el("p.muted", `The ${gaps.listed.length} longest of ${counted(gaps.count, "gap")}.`),
    pager(gaps.listed, 10, (some) => table(["From", "Length", "Person", "Why"], some.map(row))),
  ];
}
