// The upload page: sends each chosen file in turn, and shows the views that stream in between its records.
// Earlier results stay until there are new ones, and whatever has come in stays when an analysis breaks off.

const SHOW_EVERY_MS = 1000;
const SENT_ONCE = ["moments", "glimpses", "sketches", "stills"];
const drop = form.querySelector(".drop"), progress = form.querySelector("progress");
let chosenFiles, running, shown; // `shown` has the `uploads` on view, their `viewer`, and whether they are saved

async function* linesOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const read = () => reader.read().catch(() => ({ done: true })); // a cut is told by the missing last line
  let unfinished = "";
  for (let chunk = await read(); !chunk.done; chunk = await read()) {
    const lines = chunk.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    yield* lines;
  }
}

// The server sends each frame once, and after that only its time.
function restore(upload, video) {
  for (const key of SENT_ONCE) {
    for (const timed of video[key]) {
      timed[1] ??= upload.frames.get(`${key} ${timed[0]}`);
      upload.frames.set(`${key} ${timed[0]}`, timed[1]);
    }
  }
  video.upload = upload.key;
}

function joinedView(uploads) {
  const views = uploads.map((upload) => upload.view).filter(Boolean), all = (key) => views.flatMap((view) => view[key]);
  return {
    ...views[0], photos: all("photos"), videos: all("videos"), failures: all("failures"), colours: all("colours"),
    labels: [...new Set(all("labels"))], is_compared: views.some((view) => view.is_compared),
    measures: [...new Map(all("measures").map((one) => [one.column, one])).values()],
  };
}

function display(uploads) {
  const view = joinedView(uploads), hasResults = view.photos.length + view.videos.length > 0;
  if (!hasResults && (shown?.hasResults || !view.failures.length)) return;
  if (shown?.uploads !== uploads) shown = { uploads, viewer: viewer(viewRoot, (video) => uploads[video.upload].file) };
  Object.assign(shown, { hasResults, isSaved: false, atMs: performance.now() });
  shown.viewer.show(view);
  fields.report.hidden = fields.records.hidden = !hasResults;
}

async function analyse(upload, uploads, query, signal) {
  const { file } = upload, title = uploads.length > 1 ? `${file.name} (${upload.key + 1} of ${uploads.length})` : file.name;
  const advance = (share) => (uploads.length > 1 || share ? (progress.value = (upload.key + share) / uploads.length) : progress.removeAttribute("value"));
  say(`Analysing ${title}…`);
  advance(0);
  const body = new FormData();
  body.set("file", file);
  for await (const line of linesOf(await ask(`view?${query}`, { method: "POST", body, signal }))) {
    if (signal.aborted) break;
    const { view, is_final, time_s } = JSON.parse(line);
    if (view) {
      for (const video of view.videos) restore(upload, video);
      upload.view = view;
      if (shown?.uploads !== uploads || performance.now() - shown.atMs > SHOW_EVERY_MS) display(uploads);
      if (is_final) return;
    } else upload.records.add(line);
    upload.reached_s = time_s ?? upload.reached_s;
    const length = upload.view?.videos[0]?.duration_s;
    if (upload.reached_s) say(`Analysing ${title}: ${clock(upload.reached_s)}${length ? ` of ${clock(length)}` : ""} done…`);
    if (length) advance(Math.min(upload.reached_s / length, 1));
  }
  throw new Error("The connection to the server was lost.");
}

function queryOf() {
  const { pictures, fps } = fields;
  if (!fps.reportValidity()) throw new Error("Frames a second must be a number from 0.01 up, or empty.");
  token();
  return new URLSearchParams({ ...chosenModalities(), ...(pictures.checked && { pictures: true }), ...(fps.value && { fps: fps.value }) });
}

async function start(files) {
  const fitting = files.filter((file) => file.size <= pageData.upload_mb * 1e6);
  const problems = files.filter((file) => !fitting.includes(file)).map((file) => `${file.name} is over the limit of ${pageData.upload_mb} MB.`);
  if (!fitting.length) return refuse(problems);
  [chosenFiles, fields.again.disabled] = [fitting, false];
  let query;
  try {
    query = queryOf();
  } catch (error) {
    return refuse([error.message]);
  }
  running?.abort();
  const attempt = (running = new AbortController());
  const uploads = fitting.map((file, key) => ({ file, key, records: recordFile(), frames: new Map() }));
  fields.stop.hidden = progress.hidden = false;
  refusal.textContent = "";
  const ending = await analyseAll(uploads, query, attempt.signal, problems);
  if (attempt !== running) return;
  running = null;
  fields.stop.hidden = progress.hidden = true;
  display(uploads);
  if (shown?.uploads !== uploads) problems.push(...joinedView(uploads).failures.map((failure) => failure.error));
  say([...problems, ending].join(" ").trim(), problems.length > 0);
}

// Gives the words for where it broke off, if it did.
async function analyseAll(uploads, query, signal, problems) {
  for (const upload of uploads) {
    try {
      if (await isReadable(upload.file)) await analyse(upload, uploads, query, signal);
      else problems.push(`${upload.file.name} cannot be read. Choose files, not folders.`);
    } catch (error) {
      if (!signal.aborted) problems.push(error.message);
      const left = uploads.length - upload.key - Boolean(upload.view);
      return [
        signal.aborted && "Stopped.", upload.view && `What was analysed of ${upload.file.name}, up to ${clock(upload.reached_s)}, is kept.`,
        uploads.length > 1 && left > 0 && `${counted(left, "file was", "files were")} not analysed.`,
      ].filter(Boolean).join(" ");
    }
  }
  return "";
}

const isReadable = (file) => file.slice(0, 1).arrayBuffer().then(() => true, () => false);

// An analysis that is running goes on, and keeps the status line.
const refusal = el("p.error", { role: "alert" });
function refuse(problems) {
  if (running) refusal.textContent = problems.join(" ");
  else if (problems.length) say(problems.join(" "), true);
}

function save(suffix, parts) {
  download(`${shown.uploads.length > 1 ? "results" : shown.uploads[0].file.name}.${suffix}`, parts);
  shown.isSaved = true;
}

function saveReport() {
  const data = JSON.stringify({ ...joinedView(shown.uploads), names: shown.viewer.names() }).replaceAll("<", "\\u003c");
  const [before, after] = pageData.empty_report.split('id="data">null');
  save("html", [before, 'id="data">', data, after]);
}

statusLine.after(refusal);
fields.file.onchange = () => { start([...fields.file.files]); fields.file.value = ""; };
fields.stop.onclick = () => running.abort();
fields.report.onclick = saveReport;
fields.records.onclick = () => save("jsonl", shown.uploads.flatMap((upload) => upload.records.parts()));
form.onsubmit = (event) => { event.preventDefault(); start(chosenFiles); };
document.ondragover = (event) => { event.preventDefault(); drop.classList.add("over"); };
document.ondragleave = () => drop.classList.remove("over");
document.ondrop = (event) => { event.preventDefault(); drop.classList.remove("over"); start([...event.dataTransfer.files]); };
warnOfLoss(() => running || (shown?.hasResults && !shown.isSaved));
