// The whole view: a summary, failures, the cases to review, videos and photos.

// `show` may be called again as more is analysed. A video that is still the same keeps its card, and plays on.
// `fileOf` gives a video's file, where the page has it.
function viewer(root, fileOf = () => null) {
  const look = {}, names = register(), [top, photoHolder, glossary] = [el("div"), el("div"), el("div")];
  const videos = videoSection(look, names, fileOf);
  let photos, shownPhotos = [];
  function show(view) {
    Object.assign(look, lookOf(view));
    if (!top.isConnected) {
      names.restore(view.names ?? []);
      refill(root, top, videos.root, photoHolder, glossary);
    }
    if (view.photos.length !== shownPhotos.length || view.photos.some((photo, at) => photo !== shownPhotos[at])) {
      photos = view.photos.length > 0 && gallery(look, view);
      refill(photoHolder, photos.root);
    }
    shownPhotos = view.photos;
    videos.show(view);
    refill(top, overview(look, view), failures(view.failures), review(view, names, videos, photos),
      view.videos.length > 1 && qualityOverview(view, videos.jumpTo));
    refill(glossary, measureGlossary(view.measures));
  }
  return { show, names: names.entries, hasUnsavedNames: names.isUnsaved };
}

function overview(look, view) {
  const people = view.photos.flatMap((photo) => photo.people);
  const facts = [
    view.failures.length && counted(view.failures.length, "failed input"),
    view.videos.length && counted(view.videos.length, "video"),
    view.photos.length && `${counted(view.photos.length, "photo")} with ${counted(people.length, "person", "people")}`,
  ];
  const tallies = [...look.labels, null].map((label) => [label, people.filter((one) => (label ? one.labels.includes(label) : !one.labels.length)).length]);
  const hasPeople = people.length > 0 || view.videos.some((video) => video.quality.most_at_once);
  return [
    el("p.legend.overview", el("span", facts.filter(Boolean).join(", ")),
      tallies.filter(([, count]) => count).map(([label, count]) => chip(look, label, `${count} ${label ?? "not named"}`))),
    hasPeople && !view.is_compared && el("p.muted", "Cues were not compared in this run, so nothing is flagged for review."),
  ];
}

function videoSection(look, names, fileOf) {
  const holder = el("div"), others = el("div"), heading = el("h2", "Videos");
  const choice = el("select", { "aria-label": "Video", onchange: () => open(view.videos[choice.selectedIndex]) });
  const save = el("button", { onclick: () => names.save(view) }, "Download the table of people");
  const controls = el("div.controls.screen", choice, save,
    el("span.muted", "Type a name beside each face. Ids with one name are one person. The table is for ", el("code", "--people"), "."));
  const root = el("section.videos", heading, controls, holder, others);
  const offerTable = () => { save.disabled = !names.rowsOf(view).length; };
  const keyOf = (video) => video.upload ?? video;
  const cards = new Map(); // kept, so that a chosen file stays chosen
  let view, current;

  function open(video) {
    if (!cards.has(keyOf(video))) cards.set(keyOf(video), videoCard(look, video, names, fileOf(video), offerTable));
    const card = cards.get(keyOf(video));
    [current, choice.selectedIndex] = [video, view.videos.indexOf(video)];
    if (holder.firstChild !== card.root) refill(holder, card.root);
    return card;
  }
  function show(later) {
    for (const video of later.videos) if (view && !view.videos.includes(video)) cards.get(keyOf(video))?.update(video);
    view = later;
    const keys = new Set(view.videos.map(keyOf));
    for (const key of cards.keys()) if (!keys.has(key)) cards.delete(key);
    [root.hidden, heading.hidden, choice.hidden] = [keys.size === 0, keys.size < 2, keys.size < 2];
    save.hidden = controls.lastChild.hidden = !view.videos.some((video) => video.quality.most_at_once);
    refill(choice, view.videos.map((video) => el("option", video.source)));
    offerTable();
    if (keys.size) open(view.videos.find((video) => current && keyOf(video) === keyOf(current)) ?? view.videos[0]);
    else refill(holder);
  }
  function jumpTo(video, episode) {
    const card = open(video);
    card.root.scrollIntoView();
    if (episode) card.openEpisode(episode);
  }
  printable(root, () => {
    refill(others, view.videos.filter((video) => video !== current).map((video) => videoCard(look, video, names).root));
    return () => refill(others);
  });
  return { root, show, jumpTo };
}

function review(view, names, videos, photos) {
  const inVideos = view.videos.flatMap((video) => video.episodes.anomaly.listed.map((episode) => ({
    ...episode, who: names.nameOf(video.source, episode.who) || episode.who,
    where: `${video.source}, ${clock(episode.start_s)} to ${clock(episode.end_s)}`, open: () => videos.jumpTo(video, episode),
  })));
  const inPhotos = view.photos.flatMap((photo) => photo.people.filter((person) => person.flagged).map((person) => ({
    who: whoIs(person), what: person.flagged.modalities.join(", "), score: person.flagged.score,
    where: photo.source, open: () => photos.jumpTo(photo, person.id),
  })));
  const cases = [...inVideos, ...inPhotos].sort((a, b) => b.score - a.score);
  const total = inPhotos.length + sum(view.videos.map((video) => video.episodes.anomaly.count));
  const row = (one) => el("tr", el("td", el("button.link", { onclick: one.open }, one.where)), el("td", one.who), el("td", one.what), el("td", one.score.toFixed(2)));
  return total > 0 && el("section.card.review", el("h2", `Flagged for review: ${counted(total, "case")}`),
    total > cases.length && el("p.muted", `The ${cases.length} strongest are listed, and the timelines mark them all.`),
    pager(cases, 5, (some) => table(["Where", "Person", "Cues that disagree", "Conflict"], some.map(row))).root);
}

function failures(failed) {
  return failed.length > 0 && el("section.card.failures", el("h2", "Failed"),
    pager(failed, 5, (some) => some.map((failure) => el("p", failure.error))).root);
}
