// What the upload page and the live view share: the form, the token, the records, and the way to the API's description.

const form = document.querySelector("form"), fields = form.elements;
const [statusLine, viewRoot] = ["status", "view"].map((id) => document.getElementById(id));
const UNREACHABLE = "The server cannot be reached. Check that emocore serve is still running, and your connection.";
const LINES_PER_BLOB = 500;

function say(text, isError = false) {
  statusLine.textContent = text;
  statusLine.classList.toggle("error", isError);
}

function chosenModalities() {
  const picked = new FormData(form).getAll("modality");
  if (!picked.length) throw new Error("Choose at least one thing to read.");
  return picked.length < pageData.modalities.length ? { modalities: picked.join() } : {};
}

function tokenError() {
  fields.token.focus();
  return new Error(`The token is ${fields.token.value.trim() ? "wrong" : "missing"}. Type the one that the server was started with into the field Token.`);
}

function token() {
  if (pageData.has_token && !/^[!-~]+$/.test(fields.token.value.trim())) throw tokenError();
  return fields.token.value.trim();
}

// `fetch`, with the token, and with errors in the page's own terms.
async function ask(path, options = {}) {
  const headers = pageData.has_token ? { Authorization: `Bearer ${token()}` } : {};
  const response = await fetch(path, { ...options, headers }).catch(() => { throw new Error(UNREACHABLE); });
  if (response.ok) return response;
  if (response.status === 401) throw tokenError();
  const { detail } = await response.json().catch(() => ({})); // a proxy's own errors are not JSON
  throw new Error(detail ?? `The server, or a proxy before it, answered with status ${response.status}.`);
}

// JSON lines. They go into blobs, which a browser can keep on the disk.
function recordFile() {
  let blobs = [], lines = [];
  function add(line) {
    if (lines.push(`${line}\n`) === LINES_PER_BLOB) [blobs, lines] = [[...blobs, new Blob(lines)], []];
  }
  return { add, parts: () => [...blobs, ...lines] };
}

// The description opens within the page, so that neither results nor a running analysis are lost on the way.
function showAddressed() {
  const isApi = location.pathname.endsWith("/docs");
  document.getElementById("work").hidden = isApi;
  document.querySelector("h1").textContent = isApi ? "REST API" : ownTitle;
  refill(document.getElementById("api"), isApi && document.querySelector("template").content.cloneNode(true));
}

const ownTitle = document.querySelector("h1").textContent, ownAddress = location.href;
addEventListener("popstate", showAddressed);
for (const link of document.querySelectorAll("nav a")) {
  const isWithin = link.id === "to-api" || link.pathname === location.pathname;
  link.onclick = (event) => {
    if (!isWithin) link.target = viewRoot.hasChildNodes() ? "_blank" : "";
    if (!isWithin || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (link.pathname !== location.pathname) history.pushState(null, "", link.id ? link.href : ownAddress);
    showAddressed();
  };
}
