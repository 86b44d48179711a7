// Photos, a page at a time, with filters.

const PHOTOS_PER_PAGE = 12;
const CARDS_OPEN = 3;
const NOT_COMPARED = "This run did not look for cues that disagree, so nothing is flagged. That takes the anomaly explainer and two modalities.";

// A photo's `people` give each one's id, labels, and anomaly if they are flagged.
function gallery(look, view) {
  const { photos } = view, list = el("div"), cards = new Map();
  const someone = (isMeant) => ({ isMeant, passes: (photo) => photo.people.some(isMeant) });
  const filters = [
    { text: "All photos", passes: () => true },
    { text: "Flagged", ...someone((person) => person.flagged), none: !view.is_compared && NOT_COMPARED },
    { text: "Nobody found", passes: (photo) => !photo.people.length },
    ...look.labels.map((label) => ({ text: `Someone: ${label}`, ...someone((person) => person.labels.includes(label)) })),
  ];
  const name = el("input", { type: "search", placeholder: "File name", "aria-label": "File name", oninput: refresh });
  const kind = el("select", { "aria-label": "Show", onchange: refresh }, filters.map(({ text }) => el("option", text)));
  const root = el("section.photos", photos.length > 1 && [el("h2", "Photos"), el("div.controls.screen", name, kind)], list);
  let pages;

  function refresh() {
    const wanted = name.value.trim().toLowerCase(), filter = filters[kind.selectedIndex];
    const chosen = photos.filter((photo) => photo.source.toLowerCase().includes(wanted) && filter.passes(photo));
    const cardOf = (photo) => cards.get(photo) ?? cards.set(photo, photoCard(look, photo, filter.isMeant)).get(photo);
    cards.clear();
    pages = pager(chosen, PHOTOS_PER_PAGE, (some) => some.map((photo) => cardOf(photo).root));
    refill(list, chosen.length < photos.length && chosen.length > 0 && el("p.muted", `${chosen.length} of ${counted(photos.length, "photo")}.`),
      chosen.length ? pages.root : el("p.muted", filter.none || "No photo matches."));
  }
  function jumpTo(photo, id) {
    [name.value, kind.selectedIndex] = ["", 0];
    refresh();
    pages.turnToItem(photo);
    cards.get(photo).root.scrollIntoView();
    cards.get(photo).pick(id);
  }
  refresh();
  return { root, jumpTo };
}

// The people for whom `isMeant` holds come first, unfolded.
function photoCard(look, photo, isMeant) {
  const frame = JSON.parse(photo.moment);
  const opened = (isMeant ? photo.people.filter(isMeant) : photo.people.slice(0, CARDS_OPEN)).map((person) => person.id);
  const pick = (id) => { marks.pick(id); cards.reveal(id); };
  const cards = peoplePanel(look, new Set(opened)), marks = overlay(look, pick);
  cards.show(frame);
  marks.show(frame);
  if (isMeant) {
    cards.root.prepend(...cards.root.querySelectorAll("[open]"));
    marks.pick(opened[0]);
  }
  const picture = photo.picture && el("img", { src: photo.picture, alt: photo.source });
  const root = el("article.card", el("h3", photo.source), el("div.split",
    el("div.sticky", stage(frame, picture, marks.root), photo.note && el("p.muted.note", photo.note), situation(look, frame)), cards.root));
  return { root, pick };
}
