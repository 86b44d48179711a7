// The whole view: a summary, the cases to review, videos, photos and failures.

function showView(root, view, file) {
  const colours = new Map(view.colours);
  const look = { labels: view.labels, bones: view.bones, measures: view.measures, colour: (label) => colours.get(label) ?? "rgb(170, 170, 170)" };
  const videos = view.videos.length > 0 && videoSection(look, view.videos, file);
  const photos = view.photos.length > 0 && gallery(look, view.photos);
  root.replaceChildren(el("div", overview(look, view), failures(view.failures), review(view, videos, photos), videos.root, photos.root,
    measureGlossary(view.measures)));
}

function overview(look, view) {
  const emotions = view.photos.flatMap((photo) => photo.emotions);
  const facts = [
    view.failures.length && counted(view.failures.length, "failed input"),
    view.videos.length && counted(view.videos.length, "video"),
    view.photos.length && `${counted(view.photos.length, "photo")} with ${counted(emotions.length, "person", "people")}`,
  ];
  const tallies = [...look.labels, null].map((label) => [label, emotions.filter((one) => one === label).length]);
  return el("p.legend.overview", el("span", facts.filter(Boolean).join(", ")),
    tallies.filter(([, count]) => count).map(([label, count]) => chip(look, label, `${count} ${label ?? "not named"}`)));
}

function videoSection(look, videos, file) {
  const holder = el("div");
  const choice = el("select", { "aria-label": "Video", onchange: () => open(choice.selectedIndex) }, videos.map((video) => el("option", video.source)));
  function open(index) {
    const card = videoCard(look, videos[index], file);
    choice.selectedIndex = index;
    holder.replaceChildren(card.root);
    return card;
  }
  let card = open(0);
  const root = el("section.videos", videos.length > 1 && [el("h2", "Videos"), el("div.controls", choice)], holder);
  function jumpTo(index, episode) {
    if (index !== choice.selectedIndex || !card.root.isConnected) card = open(index);
    card.jumpTo(JSON.parse(episode.peak), episode.id);
    root.scrollIntoView();
  }
  return { root, jumpTo };
}

function review(view, videos, photos) {
  const inVideos = view.videos.flatMap((video, index) => video.anomalies.listed.map((episode) => ({
    ...episode, where: `${video.source}, ${clock(episode.start_s)} to ${clock(episode.end_s)}`, open: () => videos.jumpTo(index, episode),
  })));
  const inPhotos = view.photos.flatMap((photo) => photo.flagged.map((flag) => ({
    ...flag, where: photo.source, open: () => photos.jumpTo(photo, flag.id),
  })));
  const cases = [...inVideos, ...inPhotos].sort((a, b) => b.score - a.score);
  const total = view.videos.reduce((sum, video) => sum + video.anomalies.count, inPhotos.length);
  const row = (one) => el("tr", el("td", el("button.link", { onclick: one.open }, one.where)), el("td", one.id), el("td", one.what), el("td", one.score.toFixed(2)));
  return total > 0 && el("section.card.review", el("h2", `Flagged for review: ${counted(total, "case")}`),
    total > cases.length && el("p.muted", `The ${cases.length} strongest are listed, and the timelines mark them all.`),
    pager(cases, 5, (some) => table(["Where", "Person", "Cues that disagree", "Conflict"], some.map(row))));
}

function failures(failed) {
  return failed.length > 0 && el("section.card.failures", el("h2", "Failed"),
    pager(failed, 5, (some) => some.map((failure) => el("p", failure.error))));
}
