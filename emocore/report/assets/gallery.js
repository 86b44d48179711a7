// Photos, a page at a time, with filters.

const PHOTOS_PER_PAGE = 12;
const CARDS_OPEN = 3;

function gallery(look, photos) {
  const list = el("div");
  const name = el("input", { type: "search", placeholder: "File name", "aria-label": "File name", oninput: refresh });
  const filters = [
    ["All photos", () => true],
    ["Flagged", (photo) => photo.flagged.length],
    ["Nobody found", (photo) => !photo.emotions.length],
    ...look.labels.map((label) => [`Someone: ${label}`, (photo) => photo.emotions.includes(label)]),
  ];
  const kind = el("select", { "aria-label": "Show", onchange: refresh }, filters.map(([text]) => el("option", text)));
  const root = el("section.photos", photos.length > 1 && [el("h2", "Photos"), el("div.controls", name, kind)], list);

  function show(chosen, openId) {
    const cards = (some) => some.map((photo) => photoCard(look, photo, openId));
    list.replaceChildren(chosen.length ? pager(chosen, PHOTOS_PER_PAGE, cards) : el("p.muted", "No photo matches."));
  }
  function refresh() {
    const wanted = name.value.toLowerCase(), passes = filters[kind.selectedIndex][1];
    show(photos.filter((photo) => photo.source.toLowerCase().includes(wanted) && passes(photo)));
  }
  function jumpTo(photo, id) {
    name.value = photo.source;
    kind.selectedIndex = 0;
    show([photo], id);
    root.scrollIntoView();
  }
  refresh();
  return { root, jumpTo };
}

function photoCard(look, photo, openId) {
  const frame = JSON.parse(photo.moment);
  const opened = openId === undefined ? frame.people.slice(0, CARDS_OPEN).map((person) => person.id) : [openId];
  const cards = peopleCards(look, frame, new Set(opened));
  const picture = photo.picture && el("img", { src: photo.picture, alt: photo.source });
  const marks = overlay(look, frame, (id) => reveal(cards, id));
  return el("article.card", el("h3", photo.source),
    el("div.split", el("div.sticky", stage(frame, picture, marks), situation(look, frame)), cards));
}
