// A frame's picture, with boxes, tags and skeletons over it. `look` holds the labels' colours and the bones.

const MOST_NAMED_TAGS = 4;

function chip(look, label, text = label) {
  return el("span.chip", { style: { background: look.colour(label) } }, text);
}

function stage(frame, backdrop, marks) {
  const size = { aspectRatio: `${frame.width} / ${frame.height}`, maxWidth: `${(70 * frame.width) / frame.height}vh` };
  return el("div.stage", { style: size }, backdrop, marks);
}

function overlay(look, frame, onPick) {
  const outlines = frame.people.map((person) => outline(look, person, onPick));
  const drawing = svg("svg", { viewBox: `0 0 ${frame.width} ${frame.height}`, "aria-hidden": true }, outlines);
  return el("div.overlay", drawing, frame.people.map((person) => tag(look, frame, person, onPick)));
}

function outline(look, person, onPick) {
  const [left, top, right, bottom] = person.box, joints = person.skeleton ?? [];
  const bones = look.bones.filter(([a, b]) => joints[a] && joints[b]).map(([a, b]) => `M${joints[a]}L${joints[b]}`);
  const d = `M${left},${top}H${right}V${bottom}H${left}Z${bones.join("")}`;
  return [svg("path.shadow", { d }), svg("path.outline", { d, stroke: look.colour(person.emotion), onclick: () => onPick(person.id) })];
}

function tag(look, frame, person, onPick) {
  const isCrowd = frame.people.length > MOST_NAMED_TAGS;
  const [left, top] = (isCrowd && person.face_box) || person.box;
  const text = `${person.id}${person.anomaly?.flagged ? "!" : ""} ${(!isCrowd && person.emotion) || ""}`;
  const style = {
    background: look.colour(person.emotion),
    left: `${Math.max((100 * left) / frame.width, 0)}%`,
    top: `max(0px, ${(100 * top) / frame.height}% - 1.5em)`,
  };
  return el("button.tag", { style, onclick: () => onPick(person.id), "aria-label": `Person ${person.id}` }, text.trim());
}
