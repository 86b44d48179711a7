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

// Shows `size` items at a time.
function pager(items, size, show) {
  const root = el("div");
  function turnTo(page) {
    const start = page * size, end = Math.min(start + size, items.length);
    const turn = (step) => () => { turnTo(page + step); root.scrollIntoView({ block: "nearest" }); };
    const controls = items.length > size && el("div.controls",
      el("button", { disabled: page === 0, onclick: turn(-1) }, "Previous"),
      el("span.muted", `${start + 1} to ${end} of ${items.length}`),
      el("button", { disabled: end === items.length, onclick: turn(1) }, "Next"));
    root.replaceChildren(el("div", show(items.slice(start, end)), controls));
    if (page && root.getBoundingClientRect().top < 0) root.scrollIntoView();
  }
  turnTo(0);
  return root;
}

const percent = (share) => `${Math.round(100 * share)}%`;
const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

function clock(seconds, decimals = 1) {
  const rounded = Number(seconds.toFixed(decimals)), minutes = Math.floor(rounded / 60);
  const tail = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return minutes < 60 ? `${minutes}:${tail}` : `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${tail}`;
}
