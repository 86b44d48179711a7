// What is known of one frame: its group and scene, and a card for each person.

const DIMENSIONS = ["valence", "arousal", "dominance"];

// `opened` is the set of ids whose cards are unfolded; the caller keeps it from one frame to the next.
function peopleCards(look, frame, opened) {
  if (!frame.people.length) return el("p.muted", "Nobody was found.");
  return el("div.people", frame.people.map((person) => personCard(look, person, opened)));
}

function personCard(look, person, opened) {
  const score = person.scores?.[person.emotion];
  const reading = person.emotion ?? (person.scores ? "unclear" : "not read");
  const summary = el("summary", el("b", `Person ${person.id}`),
    chip(look, person.emotion, score === undefined ? reading : `${reading} ${percent(score)}`),
    person.anomaly?.flagged && el("span.chip.flag", "cues disagree"));
  const card = el("details.person", { open: opened.has(person.id), "data-id": person.id }, summary);
  const fill = () => card.open && card.children.length === 1 && card.append(personFacts(look, person));
  card.ontoggle = () => { opened[card.open ? "add" : "delete"](person.id); fill(); };
  fill();
  return card;
}

function reveal(cards, id) {
  const card = [...cards.querySelectorAll(".person")].find((one) => one.dataset.id === String(id));
  card.open = true;
  card.scrollIntoView({ block: "nearest" });
}

function personFacts(look, person) {
  const dimensions = DIMENSIONS.filter((name) => name in person).map((name) => `${name} ${person[name].toFixed(1)}`);
  const categories = person.categories.map(([name, score]) => `${name} ${percent(score)}`);
  return el("div",
    person.explanation && el("p.explanation", person.explanation),
    el("div.facts", person.scores && bars(look, person.scores), evidence(look, person)),
    measureBars(look, person),
    dimensions.length > 0 && el("p.muted", `From 1 to 10: ${dimensions.join(", ")}.`),
    categories.length > 0 && el("p.muted", `Strongest categories: ${categories.join(", ")}.`),
    el("div.pictures", (person.pictures ?? []).map((picture) =>
      el("figure", el("img", { src: picture.image, alt: picture.name }), el("figcaption", picture.caption)))));
}

function bars(look, scores) {
  return el("div.bars", Object.entries(scores).map(([label, score]) => [
    el("span", label),
    el("span.track", el("span", { style: { width: `${100 * score}%`, background: look.colour(label) } })),
    el("span.number", percent(score)),
  ]));
}

function evidence(look, person) {
  const rows = Object.entries(person.modalities).map(([name, one]) => {
    if (!one.emotion) return el("tr.muted", el("td", name), el("td", { colspan: 3 }, one.absent ?? (one.values ? "measures only" : "no scores")));
    const score = one.scores?.[one.emotion];
    return el("tr", el("td", name),
      el("td", chip(look, one.emotion, score === undefined ? one.emotion : `${one.emotion} ${percent(score)}`)),
      el("td", percent(one.weight)),
      el("td", answerWithout(person.reasons, name)));
  });
  return table(["Cue", "Saw", "Weight", "Without it"], rows);
}

function answerWithout(reasons, name) {
  const influence = reasons?.modalities[name];
  if (!influence) return "";
  if (influence.score_without === undefined) return "no answer";
  const score = `${reasons.label} ${percent(influence.score_without)}`;
  return influence.emotion_without === reasons.label ? score : `${influence.emotion_without ?? "unclear"} (${score})`;
}

function situation(look, frame) {
  const { group, scene } = frame;
  const words = scene ? [scene.place, ...scene.attributes, ...scene.pairs].filter(Boolean) : [];
  return el("div.situation",
    group?.scores && el("p", el("b", "Group "), chip(look, group.label, group.label ?? "unclear"), " ", group.explanation),
    words.length > 0 && el("p.muted", `Scene: ${words.join(", ")}.`));
}
