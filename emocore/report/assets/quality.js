// How well each video, and each person in it, could be read.

const MOST_TIMES_LISTED = 12;

// Those that need a look come first.
function qualityOverview(view, onPick) {
  const errorsOf = (video) => view.failures.filter((one) => one.source === video.source).map((one) => one.error);
  const ranked = view.videos.map((video) => ({ video, concerns: [...errorsOf(video), ...video.quality.all_concerns] }))
    .sort((a, b) => Boolean(b.concerns.length) - Boolean(a.concerns.length) || a.video.quality.share_read - b.video.quality.share_read);
  const row = ({ video, concerns }) => el("tr", el("td", el("button.link", { onclick: () => onPick(video) }, video.source)),
    el("td", clock(video.duration_s ?? video.last_s, 0)), el("td", video.quality.most_at_once), el("td", percent(video.quality.share_read)),
    el("td", concerns.join("; ") || el("span.muted", "none")));
  const doubtful = ranked.filter((one) => one.concerns.length).length;
  return el("section.card.recordings", el("h2", `Quality: ${doubtful || "none"} of ${counted(ranked.length, "video")} to look at`),
    pager(ranked, 10, (some) => table(["Video", "Length", "People at once", "Least read", "Concerns"], some.map(row))).root);
}

function qualityReport(video, titleOf, goTo) {
  const { quality } = video;
  const shares = (byName, wordsOf) => Object.entries(byName).map(([name, share]) => el("div", wordsOf(name, share < 0.005 && share > 0 ? "under 1%" : percent(share))));
  const row = (person) => el("tr",
    el("td", titleOf(person.who), isNamed(person.who) && el("div.muted", person.ids.length ? `id ${person.ids.join(", ")}` : "never in view")),
    el("td", percent(person.share_read), el("div.muted", shares(person.modalities, (name, share) => `${name} ${share}`))),
    el("td", shares(person.unread, (why, share) => `${why} ${share}`)),
    el("td", person.face_px ? `${Math.round(person.face_px)} px` : ""),
    el("td", shares(person.unreliable, (column, share) => `${column} ${share}`)));
  const times = (what, list) => list.length > 0 && el("p.muted", `${what}: `,
    list.slice(0, MOST_TIMES_LISTED).map(([from, to], at) =>
      [at ? ", " : "", el("button.link", { onclick: () => goTo(from) }, to === undefined ? clock(from) : `${clock(from)} to ${clock(to)}`)]),
    list.length > MOST_TIMES_LISTED ? ` and ${list.length - MOST_TIMES_LISTED} more` : "");
  const facts = [
    `At most ${counted(quality.most_at_once, "person", "people")} at once`, counted(quality.split_tracks, "split track"),
    quality.cuts_s && counted(quality.cuts_s.length, "cut"), counted(quality.damaged.length, "damaged stretch", "damaged stretches"),
  ];
  return el("div.quality", el("h4", "Quality"),
    quality.all_concerns.length > 0 && el("ul.concerns", quality.all_concerns.slice(0, MOST_TIMES_LISTED).map((concern) => el("li", concern))),
    el("p.muted", `${facts.filter(Boolean).join(", ")}.`), times("Cuts", (quality.cuts_s ?? []).map((time) => [time])), times("Damaged", quality.damaged),
    quality.people.length > 0 && pager(quality.people, LANES_PER_PAGE, (some) =>
      table(["Person", "Read", "Why not", "Face", "Turned too far"], some.map(row))).root);
}
