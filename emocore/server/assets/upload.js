// The server's page: send the chosen file, count its records as they stream in, then show the view that follows them.

const facts = JSON.parse(document.getElementById("data").textContent);
const form = document.querySelector("form"), fields = form.elements, drop = form.querySelector(".drop");
const [statusLine, download, viewRoot] = ["status", "download", "view"].map((id) => document.getElementById(id));
let chosenFile, running;

function say(text, isError = false) {
  statusLine.textContent = text;
  statusLine.classList.toggle("error", isError);
}

function query() {
  const picked = new FormData(form).getAll("modality"), parameters = new URLSearchParams();
  if (!picked.length) throw new Error("Choose at least one thing to read.");
  if (picked.length < facts.modalities.length) parameters.set("modalities", picked.join());
  if (fields.pictures.checked) parameters.set("pictures", true);
  if (fields.fps.value) parameters.set("fps", fields.fps.value);
  return parameters;
}

async function* linesOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    yield* lines;
  }
}

async function send(file, signal) {
  if (file.size > facts.upload_mb * 1e6) throw new Error(`${file.name} is over the limit of ${facts.upload_mb} MB.`);
  const body = new FormData();
  body.set("file", file);
  const headers = facts.has_token ? { Authorization: `Bearer ${fields.token.value}` } : {};
  const response = await fetch(`view?${query()}`, { method: "POST", body, headers, signal });
  if (response.ok) return response;
  const { detail } = await response.json();
  throw new Error(Array.isArray(detail) ? detail.map((problem) => problem.msg).join(" ") : detail);
}

async function analyse(file, signal) {
  say(`Analysing ${file.name}…`);
  const records = [];
  for await (const line of linesOf(await send(file, signal))) {
    signal.throwIfAborted();
    const { view, time_s } = JSON.parse(line);
    if (view) {
      showView(viewRoot, view, file);
      offer(records, `${file.name}.jsonl`);
      return say("");
    }
    records.push(line, "\n");
    if (time_s) say(`Analysing ${file.name}: ${clock(time_s)} done…`);
  }
  throw new Error("The server stopped before the end.");
}

function offer(records, name) {
  URL.revokeObjectURL(download.href);
  Object.assign(download, { href: URL.createObjectURL(new Blob(records)), download: name, hidden: false });
}

async function start(file) {
  if (!file) return;
  running?.abort();
  const attempt = (running = new AbortController());
  chosenFile = file;
  viewRoot.replaceChildren();
  [fields.again.disabled, fields.stop.hidden, download.hidden] = [false, false, true];
  try {
    await analyse(file, attempt.signal);
  } catch (error) {
    if (attempt === running) say(attempt.signal.aborted ? "Stopped." : error.message, !attempt.signal.aborted);
  }
  if (attempt === running) fields.stop.hidden = true;
}

fields.file.onchange = () => { start(fields.file.files[0]); fields.file.value = ""; };
fields.stop.onclick = () => running.abort();
form.onsubmit = (event) => { event.preventDefault(); start(chosenFile); };
document.ondragover = (event) => { event.preventDefault(); drop.classList.add("over"); };
document.ondragleave = () => drop.classList.remove("over");
document.ondrop = (event) => { event.preventDefault(); drop.classList.remove("over"); start(event.dataTransfer.files[0]); };
