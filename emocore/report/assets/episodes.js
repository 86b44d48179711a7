// A video's gaps, emotions, states and events, one tier at a time. Anomalies are listed at the top of the page.

const EPISODES_PER_PAGE = 10;

// `titleOf` names an episode's person. `state.tier` is the one on view; the caller keeps it.
function episodeList(video, titleOf, onPick, state) {
  const tiers = Object.keys(video.episodes).filter((tier) => tier !== "anomaly");
  const headingOf = (tier) => ({ gap: "Gaps", emotion: "Emotions" })[tier] ?? tier;
  const row = (one) => el("tr", el("td", el("button.link", { onclick: () => onPick(one) }, clock(one.start_s))),
    el("td", `${(one.end_s - one.start_s).toFixed(2)} s`), el("td", titleOf(one.who)), el("td", one.what));
  function listOf(tier) {
    const { count, listed } = video.episodes[tier];
    if (!count) return el("p.muted", video.quality.most_at_once ? "No gaps: everyone in view was read throughout." : "Nobody was found in this video.");
    return [
      count > listed.length && el("p.muted", `The ${listed.length} longest of ${count.toLocaleString("en")}.`),
      pager(listed, EPISODES_PER_PAGE, (some) => table(["From", "Length", "Person", tier === "gap" ? "Why" : "What"], some.map(row))).root,
    ];
  }
  const body = el("div"), show = () => refill(body, listOf(state.tier));
  const onchange = ({ target }) => { state.tier = target.value; show(); };
  const choice = el("select", { "aria-label": "Episodes", onchange }, tiers.map((tier) =>
    el("option", { value: tier, selected: tier === state.tier }, `${headingOf(tier)} (${video.episodes[tier].count})`)));
  show();
  return printable(el("div.episodes", el("div.controls.screen", el("h4", "Episodes"), choice), body), () => {
    refill(body, tiers.map((tier) => [el("h4", headingOf(tier)), listOf(tier)]));
    return show;
  });
}
