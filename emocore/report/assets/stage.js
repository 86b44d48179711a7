// A frame's picture, with boxes, tags and skeletons over it. `look` holds the labels' colours and the bones.

const MOST_NAMED_TAGS = 4;
const MOST_BODIES = 8; // in a larger crowd, their lines would bury the faces

function lookOf({ labels, bones, measures, colours }) {
  const byLabel = new Map(colours);
  return { labels, bones, measures, colour: (label) => byLabel.get(label) ?? "rgb(170, 170, 170)" };
}

function chip(look, label, text = label) {
  return el("span.chip", { style: { background: look.colour(label) } }, text);
}

function stage({ width, height }, ...layers) {
  return el("div.stage", { "--shape": width / height }, layers);
}

// Each person keeps their elements from frame to frame, so that a click lands while a video plays.
function overlay(look, onPick, nameOf = (person) => person.name) {
  const drawing = svg("svg", { "aria-hidden": true }), root = el("div.overlay", drawing), marks = new Map();
  let picked;
  function markOf(id) {
    if (!marks.has(id)) {
      const onclick = () => onPick(id);
      // The keyboard goes by the cards.
      const tag = el("button.tag", { onclick, tabindex: -1, "aria-label": `Person ${id}` });
      const mark = { shadow: svg("path.shadow"), outline: svg("path.outline", { onclick }), tag };
      drawing.append(mark.shadow, mark.outline);
      root.append(tag);
      marks.set(id, mark);
    }
    return marks.get(id);
  }
  function show(frame) {
    drawing.setAttribute("viewBox", `0 0 ${frame.width} ${frame.height}`);
    const present = new Set(frame.people.map((person) => person.id));
    for (const [id, mark] of marks) if (!present.has(id) && marks.delete(id)) Object.values(mark).forEach((node) => node.remove());
    for (const person of frame.people) {
      const { shadow, outline, tag } = markOf(person.id), d = outlineOf(look, frame, person);
      shadow.setAttribute("d", d);
      filled(outline, [], [{ d, stroke: look.colour(person.emotion) }]);
      refill(tag, tagOf(look, frame, person, nameOf(person)));
    }
    pick(picked);
  }
  function pick(id) {
    picked = id;
    for (const [one, mark] of marks) Object.values(mark).forEach((node) => node.classList.toggle("picked", one === id));
  }
  return { root, show, pick };
}

function outlineOf(look, frame, person) {
  const isCrowd = frame.people.length > MOST_BODIES;
  const [left, top, right, bottom] = (isCrowd && person.face_box) || person.box, joints = (!isCrowd && person.skeleton) || [];
  const bones = look.bones.filter(([a, b]) => joints[a] && joints[b]).map(([a, b]) => `M${joints[a]}L${joints[b]}`);
  return `M${left},${top}H${right}V${bottom}H${left}Z${bones.join("")}`;
}

function tagOf(look, frame, person, name) {
  const isCrowd = frame.people.length > MOST_NAMED_TAGS;
  const [left, top] = (isCrowd && person.face_box) || person.box;
  const text = `${name || person.id}${person.anomaly?.flagged ? "!" : ""} ${(!isCrowd && person.emotion) || ""}`;
  const style = {
    background: look.colour(person.emotion),
    left: `${Math.max((100 * left) / frame.width, 0)}%`,
    top: `max(0px, ${(100 * top) / frame.height}% - 1.5em)`,
  };
  return [{ style }, text.trim()];
}
