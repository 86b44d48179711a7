// Building elements. Strings always become text nodes, so nothing in a record can turn into markup.

function filled(node, classes, children) {
  node.classList.add(...classes);
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node || typeof child === "string" || typeof child === "number") node.append(child);
    else if (child) for (const [key, value] of Object.entries(child)) setProperty(node, key, value);
  }
  return node;
}

function setProperty(node, key, value) {
  if (key === "style") Object.assign(node.style, value);
  else if (key.startsWith("--")) node.style.setProperty(key, value);
  else if (key.startsWith("on")) node[key] = value;
  else if (value !== false) node.setAttribute(key, value);
}

// el("p.note", {title: "an attribute"}, "text", anotherElement)
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  return filled(document.createElement(tag), classes, children);
}

function svg(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, children);
}

function table(headings, rows) {
  const head = el("thead", el("tr", headings.map((heading) => el("th", heading))));
  return el("table", head, el("tbody", rows));
}

// `replaceChildren`, for the children that `el` takes.
function refill(node, ...children) {
  node.replaceChildren();
  return filled(node, [], children);
}

// Shows `size` items at a time. Its buttons come first, so that the keyboard reaches them at once.
function pager(items, size, show) {
  const turn = (step) => () => {
    turnTo(page + step);
    if (root.getBoundingClientRect().top < 0) root.scrollIntoView();
    if ((step > 0 ? next : previous).disabled) (step > 0 ? previous : next).focus();
  };
  const previous = el("button", { onclick: turn(-1) }, "Previous"), next = el("button", { onclick: turn(1) }, "Next");
  const place = el("span.muted"), controls = el("div.controls.pages", previous, place, next), body = el("div");
  const root = printable(el("div", body), () => {
    const onScreen = [...body.childNodes];
    refill(body, show(items));
    return () => refill(body, onScreen);
  });
  let page;
  function turnTo(wanted) {
    page = Math.max(Math.min(wanted, Math.ceil(items.length / size) - 1), 0);
    const start = page * size, end = Math.min(start + size, items.length);
    [previous.disabled, next.disabled, place.textContent] = [page === 0, end === items.length, `${start + 1} to ${end} of ${items.length}`];
    if (items.length <= size) controls.remove();
    else if (!controls.parentNode) root.prepend(controls);
    refill(body, show(items.slice(start, end)));
  }
  function turnToItem(item) {
    const wanted = Math.floor(items.indexOf(item) / size);
    if (wanted !== page) turnTo(wanted);
  }
  turnTo(0);
  return { root, turnToItem, update(others) { items = others; turnTo(page); } };
}

function download(name, parts) {
  const href = URL.createObjectURL(new Blob(parts));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function warnOfLoss(isUnsaved) {
  addEventListener("beforeunload", (event) => { if (isUnsaved()) event.preventDefault(); });
}

const pageData = JSON.parse(document.getElementById("data").textContent);
const sum = (numbers) => numbers.reduce((total, one) => total + one, 0);
const percent = (share) => `${Math.round(100 * share)}%`;
const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

function clock(seconds, decimals = 1) {
  const rounded = Number(seconds.toFixed(decimals)), minutes = Math.floor(rounded / 60);
  const tail = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return minutes < 60 ? `${minutes}:${tail}` : `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${tail}`;
}
