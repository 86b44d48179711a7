// What is known of one frame: its group and scene, and a card for each person.

const DIMENSIONS = ["valence", "arousal", "dominance"];
const MOST_CATEGORIES = 4;
const LEAST_CHANCE = 0.5;

// Where several labels can apply at once, `values` holds the chance of each, and the scores only their proportions.
const hasChances = ({ scores, values }) => Boolean(scores && values) && Object.keys(scores).every((label) => Object.hasOwn(values, label));
const scoreOf = (reading, label) => (hasChances(reading) ? reading.values : reading.scores)?.[label];

function labelsOf(reading) {
  if (!hasChances(reading)) return reading.emotion ? [reading.emotion] : [];
  return Object.keys(reading.scores).filter((label) => reading.values[label] >= LEAST_CHANCE).sort((a, b) => reading.values[b] - reading.values[a]);
}

function scoreChip(look, reading, label) {
  const score = scoreOf(reading, label);
  return chip(look, label, score === undefined ? label : `${label} ${percent(score)}`);
}

// Cards stay in place from frame to frame, so they keep the focus and take clicks while a video plays.
// `opened` is the set of ids whose cards are unfolded.
function peoplePanel(look, opened, nameOf = (person) => person.name) {
  const cards = new Map(), nobody = el("p.muted", "Nobody was found."), root = el("div.people", nobody);
  function cardOf(id) {
    if (!cards.has(id)) {
      const card = personCard(look, id, opened, nameOf);
      root.insertBefore(card.root, [...root.children].find((other) => Number(other.dataset.id) > id) ?? nobody);
      card.show(null);
      cards.set(id, card);
    }
    return cards.get(id);
  }
  function show(frame) {
    const present = new Set(frame.people.map((person) => person.id));
    for (const [id, card] of cards) {
      if (present.has(id)) continue;
      if (card.root.matches(":focus-within, :hover")) card.show(null);
      else if (cards.delete(id)) card.root.remove();
    }
    for (const person of frame.people) cardOf(person.id).show(person);
    nobody.hidden = cards.size > 0;
  }
  function reveal(id) {
    const card = cardOf(id);
    for (const other of cards.values()) other.root.classList.toggle("picked", other === card);
    nobody.hidden = true;
    card.unfold(true);
    card.root.scrollIntoView({ block: "nearest" });
    card.root.firstChild.scrollIntoView({ block: "nearest" }); // the card may be taller than its place
  }
  return { root, show, reveal };
}

// It shows a person, or null while they are out of view.
function personCard(look, id, opened, nameOf) {
  const summary = el("summary"), facts = el("div"), pictures = el("div");
  const root = el("details.person", { open: opened.has(id), "data-id": id, ontoggle: () => unfold(root.open) }, summary, facts, pictures);
  let person, filledFor, pictured;
  function unfold(isOpen) {
    root.open = isOpen;
    opened[isOpen ? "add" : "delete"](id);
    if (!isOpen || filledFor === person) return;
    filledFor = person;
    refill(facts, person && personFacts(look, person));
    const images = person?.pictures?.map((one) => one.image + one.caption).join();
    if (images !== pictured) refill(pictures, images && visualEvidence(person));
    pictured = images;
  }
  function show(now) {
    person = now;
    const name = nameOf(person ?? { id }), labels = person ? labelsOf(person) : [];
    const without = !person ? "not in view" : hasChances(person) ? "no label applies" : person.scores ? "unclear" : "not read";
    refill(summary, el("b", name || `Person ${id}`), name ? el("span.muted", `id ${id}`) : null,
      labels.length ? labels.map((label) => scoreChip(look, person, label)) : chip(look, null, without),
      person?.anomaly?.flagged && el("span.chip.flag", "cues disagree"));
    unfold(root.open);
  }
  printable(root, () => {
    const wasOpen = root.open;
    unfold(true);
    return () => unfold(wasOpen);
  });
  return { root, show, unfold };
}

function personFacts(look, person) {
  if (!person.modalities) return el("p.muted", "The page keeps no details of this person in this frame.");
  const dimensions = DIMENSIONS.filter((name) => person[name] != null).map((name) => `${name} ${person[name].toFixed(1)}`);
  const categories = Object.entries(person.categories ?? {}).sort((a, b) => b[1] - a[1]).slice(0, MOST_CATEGORIES);
  return [
    person.explanation && el("p.explanation", person.explanation),
    el("div.facts", person.scores && bars(look, person), evidence(look, person)),
    measureBars(look, person),
    dimensions.length > 0 && el("p.muted", `From 1 to 10: ${dimensions.join(", ")}.`),
    categories.length > 0 && el("p.muted", `Strongest categories: ${categories.map(([name, score]) => `${name} ${percent(score)}`).join(", ")}.`),
  ];
}

function bars(look, person) {
  return el("div.bars", Object.keys(person.scores).map((label) => [
    el("span", label),
    el("span.track", el("span", { style: { width: `${100 * scoreOf(person, label)}%`, background: look.colour(label) } })),
    el("span.number", percent(scoreOf(person, label))),
  ]));
}

function evidence(look, person) {
  const rows = Object.entries(person.modalities).map(([name, one]) => {
    if (!one.emotion) return el("tr.muted", el("td", name), el("td", { colspan: 3 }, one.absent ?? (one.values ? "measures only" : "no scores")));
    return el("tr", el("td", name), el("td", scoreChip(look, one, one.emotion)), el("td", percent(one.weight)), el("td", answerWithout(person, name)));
  });
  return table(["Cue", "Saw", "Weight", "Without it"], rows);
}

function answerWithout(person, name) {
  const { reasons } = person, influence = reasons?.modalities[name];
  if (!influence) return "";
  if (influence.score_without == null) return "no answer";
  if (hasChances(person)) return influence.emotion_without ?? "unclear"; // its score is no chance
  const score = `${reasons.label} ${percent(influence.score_without)}`;
  return influence.emotion_without === reasons.label ? score : `${influence.emotion_without ?? "unclear"} (${score})`;
}

function visualEvidence(person) {
  const isHeatMap = (picture) => Object.hasOwn(person.modalities, picture.name);
  const key = () => el("p.key.muted", "no effect", el("span.heat"), "strongest. The answer weakens most when a bright part is hidden.");
  const figure = (picture, wrap) => el("figure", wrap(el("img", { src: picture.image, alt: picture.name })), el("figcaption", picture.caption));
  function enlarge(picture) {
    const dialog = el("dialog", { onclick: () => dialog.close(), onclose: () => dialog.remove() },
      figure(picture, (image) => image), isHeatMap(picture) && key(), el("div.controls", el("button", "Close")));
    document.body.append(dialog);
    dialog.showModal();
  }
  return [
    el("div.pictures", person.pictures.map((picture) =>
      figure(picture, (image) => el("button", { title: "Enlarge", onclick: () => enlarge(picture) }, image)))),
    person.pictures.some(isHeatMap) && key(),
  ];
}

function situation(look, frame) {
  const { group, scene } = frame;
  const words = scene ? [scene.place, ...scene.attributes, ...scene.pairs].filter(Boolean) : [];
  return el("div.situation",
    group?.scores && el("p", el("b", "Group "), chip(look, group.label, group.label ?? "unclear"), " ", group.explanation),
    words.length > 0 && el("p.muted", `Scene: ${words.join(", ")}.`));
}
