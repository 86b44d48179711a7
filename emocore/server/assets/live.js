// The live view: sends the camera's newest frame whenever the last one has been answered, and draws the answers.

const LONGEST_SIDE = 640;
const WINDOW_S = 30; // of the timelines
const STEP_S = 0.1; // between their columns
const REDRAW_MS = 200; // of all but the boxes

const look = lookOf(pageData.look), records = recordFile(), pace = document.getElementById("pace");
let session, sessions = 0, isSaved = true;

async function openCamera() {
  if (!navigator.mediaDevices) throw new Error("A browser lends its camera only to a page on localhost or HTTPS. Open this one through either.");
  const device = fields.camera.value ? { deviceId: { exact: fields.camera.value } } : {};
  const stream = await navigator.mediaDevices.getUserMedia({ video: { width: { ideal: LONGEST_SIDE }, ...device } }).catch((error) => {
    throw new Error({
      NotAllowedError: "The browser may not use the camera. Allow it for this page, and start again.",
      NotFoundError: "No camera was found. Connect one, and start again.",
    }[error.name] ?? "The camera cannot be opened. Close any program that uses it, and start again.");
  });
  const cameras = (await navigator.mediaDevices.enumerateDevices()).filter((one) => one.kind === "videoinput");
  const { deviceId } = stream.getVideoTracks()[0].getSettings();
  refill(fields.camera, cameras.map((one) => el("option", { value: one.deviceId, selected: one.deviceId === deviceId }, one.label)));
  fields.camera.parentNode.hidden = cameras.length < 2;
  return stream;
}

function connect(query) {
  const address = new URL(`v1/live?${query}`, ownAddress);
  address.protocol = address.protocol.replace("http", "ws");
  const offer = `bearer.${btoa(token()).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
  const socket = new WebSocket(address, pageData.has_token ? ["emocore", offer] : []);
  return new Promise((resolve, reject) => {
    socket.onopen = () => resolve(socket);
    // A browser is not told why. The server has just answered, and has taken the token.
    socket.onclose = () => reject(new Error("The server refused the stream. It is busy, or a proxy does not pass WebSockets. Try again shortly."));
  });
}

// `toBlob` waits for the page to be idle, which can take longer than the analysis.
function jpegOf(camera, canvas) {
  const scale = Math.min(LONGEST_SIDE / Math.max(camera.videoWidth, camera.videoHeight), 1);
  const [width, height] = [camera.videoWidth, camera.videoHeight].map((side) => Math.max(Math.round(side * scale), 1));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext("2d", { willReadFrequently: true }).drawImage(camera, 0, 0, width, height);
  const text = atob(canvas.toDataURL("image/jpeg", 0.85).split(",")[1]), bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

function exchange(own, camera, view) {
  const canvas = el("canvas"), beganMs = performance.now();
  const frameMs = 1000 / (own.stream.getVideoTracks()[0].getSettings().frameRate || 30);
  let takenMs;
  function send() {
    if (own !== session) return;
    takenMs = performance.now();
    const frame = jpegOf(camera, canvas);
    own.socket.send(JSON.stringify({ time_s: Math.round(takenMs - beganMs) / 1000 }));
    own.socket.send(frame);
  }
  own.socket.onmessage = ({ data }) => {
    const record = JSON.parse(data);
    if (own !== session) return;
    if (record.detail || record.error) return stop(record.detail ?? record.error);
    records.add(data);
    [isSaved, fields.records.hidden] = [false, false];
    // From taking the frame to having its answer. It shows in the browser's performance tools.
    view.add(record, performance.measure("answer", { start: takenMs }).duration);
    performance.clearMeasures("answer");
    setTimeout(send, takenMs + frameMs - performance.now());
  };
  own.socket.onclose = () => own === session && stop("The connection to the server was lost.");
  own.stream.getVideoTracks()[0].onended = () => own === session && stop("The camera has stopped.");
  send();
}

async function start() {
  stop();
  const own = (session = {});
  [fields.start.hidden, fields.stop.hidden] = [true, false];
  fields.stop.focus();
  say("Starting…");
  try {
    const modalities = chosenModalities();
    await ask("v1/modalities");
    if (own === session) own.stream = await openCamera();
    // Ids and times start anew, so each session's records have a name of their own.
    if (own === session) own.socket = await connect(new URLSearchParams({ ...modalities, source: sessions ? `camera ${sessions + 1}` : "camera" }));
    const camera = Object.assign(el("video", { playsinline: true }), { muted: true, srcObject: own.stream });
    if (own === session) await camera.play();
    if (own !== session) return release(own);
    sessions += 1;
    own.view = liveView(camera);
    refill(viewRoot, own.view.root);
    say("");
    exchange(own, camera, own.view);
  } catch (error) {
    if (own === session) stop(error.message);
    else release(own);
  }
}

function release({ stream, socket, view }) {
  for (const track of stream?.getTracks() ?? []) track.stop();
  socket?.close();
  view?.end();
}

function stop(problem = "") {
  if (session) release(session);
  const hadFocus = document.activeElement === fields.stop;
  session = null;
  [fields.start.hidden, fields.stop.hidden, pace.textContent] = [false, true, ""];
  if (hadFocus) fields.start.focus();
  say(`${problem || "The camera is off."}${isSaved ? "" : " The records are kept."}`, Boolean(problem));
}

function liveView(camera) {
  const opened = new Set(), hidden = new Set(), recent = [], waits = [];
  const pick = (id) => { marks.pick(id); cards.reveal(id); };
  const cards = peoplePanel(look, opened), marks = overlay(look, pick), [switches, charts, context] = [el("div"), el("div"), el("div")];
  const screen = stage({ width: camera.videoWidth, height: camera.videoHeight }, camera, marks.root);
  const root = el("article.card.live", el("div.split", el("div", screen, charts, switches), el("div", cards.root, context)));
  let latest, redrawing, columns = "", newestId = 0;
  function add(record, waitMs) {
    latest = record;
    marks.show(record);
    if (!(record.time_s - recent.at(-1)?.time_s < STEP_S)) recent.push(record);
    while (recent[0].time_s < record.time_s - WINDOW_S) recent.shift();
    waits.push([record.time_s, waitMs]);
    while (waits.length > 2 && waits[0][0] < record.time_s - 2) waits.shift();
    redrawing ??= setTimeout(redraw, REDRAW_MS);
  }
  function redraw() {
    redrawing = null;
    const newcomers = latest.people.map((person) => person.id).filter((id) => id > newestId);
    if (latest.people.length <= CARDS_OPEN_IN_VIDEO) for (const id of newcomers) opened.add(id);
    newestId = Math.max(newestId, ...newcomers);
    const video = recentTimelines(recent), title = (lane) => el("p", el("b", lane.title));
    screen.style.setProperty("--shape", latest.width / latest.height);
    cards.show(latest);
    refill(context, situation(look, latest));
    refill(charts, video.lanes.map((lane) => el("div.lane", title(lane), laneChart(look, video, lane), measureCharts(look, video, lane, hidden))),
      video.lanes.length > 0 && [el("div.axis", el("span", `${WINDOW_S} s ago`), el("span", "now")), legend(look, video.lanes)]);
    if (columns !== Object.keys(video.extents).join()) refill(switches, measureSwitches(look, video, hidden));
    columns = Object.keys(video.extents).join();
    if (session?.view?.root === root && waits.length > 1) {
      const rate = (waits.length - 1) / (waits.at(-1)[0] - waits[0][0]);
      pace.textContent = `${short(Number(rate.toFixed(1)))} frames a second, each answered in ${Math.round(sum(waits.map(([, ms]) => ms)) / waits.length)} ms`;
    }
  }
  return { root, add, end() { camera.hidden = marks.root.hidden = true; } };
}

// The last records in the shape of a video's timelines, with now at the right edge.
function recentTimelines(recent) {
  const times = recent.map((record) => record.time_s), end = times.at(-1) + STEP_S;
  const edges = [Math.min(end - WINDOW_S, times[0]), ...times, end], extents = {};
  const sightings = recent.flatMap((record, at) => [
    ...(record.group?.scores && record.people.length > 1 ? [{ ...record.group, emotion: record.group.label, id: null }] : []), ...record.people,
  ].map((person) => ({ person, bin: at + 1 })));
  const lanes = [...Map.groupBy(sightings, ({ person }) => person.id)].slice(-LANES_PER_PAGE).map(([id, seen]) => {
    const labels = id === null ? Object.keys(seen[0].person.scores) : look.labels;
    const rows = seen.map(({ person, bin }) => [bin, 100, Number(Boolean(person.anomaly?.flagged)), null, null,
      ...labels.map((label) => (person.emotion ? 100 * (person.scores?.[label] ?? 0) : 0))]);
    const measures = look.measures.flatMap((measure) => {
      const values = seen.map(({ person }) => measureOf(person, measure) ?? null), known = values.filter((value) => value !== null);
      if (!known.length) return [];
      const [low, high] = extents[measure.column] ?? [Infinity, -Infinity];
      extents[measure.column] = [Math.min(low, ...known), Math.max(high, ...known)];
      return [{ column: measure.column, mean: sum(known) / known.length, values }];
    });
    return { id, title: id === null ? "Group" : `Person ${id}`, labels, rows, measures };
  });
  return { edges, extents, lanes: lanes.sort((a, b) => a.id - b.id) };
}

form.onsubmit = (event) => { event.preventDefault(); start(); };
form.onchange = ({ target }) => session?.view && target !== fields.token && start();
fields.stop.onclick = () => stop();
fields.records.onclick = () => { download("camera.jsonl", records.parts()); isSaved = true; };
warnOfLoss(() => !isSaved);
