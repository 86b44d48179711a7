// Plays a video under its boxes: from the file, if the page has it and the browser can, and else from its stills.
// Times are those of the records, which count from the first frame. A file's own clock may start anywhere.

const [FINGERPRINT_BLOCKS, FINGERPRINT_BYTES] = [8, 16_384]; // as in media/facts.py

// `onTime` is told the time while playing, and `onScrub` where the reader drags the slider.
function player(video, size, marks, onTime, onScrub) {
  const still = el("img", { alt: "", hidden: true }), screen = stage(size, still, marks);
  const play = el("button.play", { onclick: () => setPlaying(!isPlaying) }, "Play");
  const slider = el("input", { type: "range", min: 0, value: 0, "aria-label": "Time", oninput: () => onScrub(video.moments[slider.value][0]) });
  const fill = () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen());
  const sound = el("input", { type: "checkbox", checked: true, onchange: () => { element.muted = !sound.checked; } });
  const soundLabel = el("label", { hidden: true }, sound, " Sound");
  const root = el("div.player", screen,
    el("div.controls.screen", play, slider, soundLabel, document.fullscreenEnabled && el("button", { onclick: fill }, "Full screen")));
  let element, origin, seconds = video.edges[0], isPlaying = false, tickedMs, ticker;

  function place(time) {
    seconds = time;
    Object.assign(slider, { max: video.moments.length - 1, value: indexAt(video.moments, time) });
    const picture = !element && exactlyAt(video.stills, shownTime());
    if (picture && still.src !== picture) still.src = picture;
    still.hidden = !picture;
  }
  // Boxes must not move over a picture that stands still.
  const isFlipbook = () => !element && video.stills.length > 1;
  const snapped = (time) => (isFlipbook() ? video.stills[indexAt(video.stills, time)][0] : time);
  const shownTime = () => (isPlaying ? snapped(seconds) : seconds);

  function follow() {
    cancelAnimationFrame(ticker);
    const nowMs = performance.now();
    place(element ? Math.max(element.currentTime - origin, 0) : seconds + (nowMs - tickedMs) / 1000);
    tickedMs = nowMs;
    onTime(shownTime());
    if (!root.isConnected || (!element && seconds >= video.edges.at(-1))) setPlaying(false);
    else if (isPlaying) ticker = requestAnimationFrame(follow);
  }
  function setPlaying(wanted) {
    if (wanted === isPlaying) return;
    if (!element) seconds = wanted && seconds >= snapped(video.moments.at(-1)[0]) ? video.edges[0] : shownTime();
    [isPlaying, tickedMs, play.textContent] = [wanted, performance.now(), wanted ? "Pause" : "Play"];
    cancelAnimationFrame(ticker);
    if (wanted) element?.play().catch(() => setPlaying(false));
    else element?.pause();
    if (wanted) follow();
  }
  function seek(time) {
    place(time);
    if (element) element.currentTime = origin + time + SAME_TIME_S;
  }
  function use(opened, isCopy = false) {
    setPlaying(false);
    if (element) discard(element);
    ({ element, origin } = opened);
    if (!isCopy && "mozPaintedFrames" in element) origin += video.preroll_s; // Firefox plays what trimming has hidden
    const followIfMoved = () => Math.abs(element.currentTime - origin - seconds) > 2 * SAME_TIME_S && follow();
    Object.assign(element, { muted: !sound.checked, onseeked: followIfMoved, onclick: play.onclick, ondblclick: fill });
    element.onplay = element.onpause = () => { setPlaying(!element.paused); followIfMoved(); };
    element.classList.remove("trial");
    soundLabel.hidden = false;
    seek(seconds);
  }
  place(seconds);
  return { root, seek, snapped, use, open: (file) => openVideo(file, screen), update(later) { video = later; place(seconds); } };
}

// Gives the element and the time of its first frame, on which browsers disagree; or null if it cannot be played.
async function openVideo(file, screen) {
  const element = el("video.trial", { playsinline: true, disablepictureinpicture: true, src: URL.createObjectURL(file) });
  screen.prepend(element);
  const origin = await new Promise((resolve) => {
    element.requestVideoFrameCallback((_, frame) => resolve(Math.max(frame.mediaTime, 0)));
    element.onerror = () => resolve(null);
    element.onloadeddata = () => element.videoWidth || resolve(null); // only its sound can be decoded
  });
  if (origin !== null) return { element, origin };
  discard(element);
  return null;
}

function discard(element) {
  URL.revokeObjectURL(element.src);
  element.remove();
}

// It stays on the page, so that there is always another try.
function fileChooser(video, size, playing) {
  const verdict = el("p", { role: "alert" });
  const input = el("input", { type: "file", onchange: () => { choose(input.files[0]); input.value = ""; } });
  let latest;
  async function choose(file, isCopy = false) {
    if (!(latest = file)) return;
    const [opened, isSame] = await Promise.all([playing.open(file), isTheFileOf(video, file)]);
    const difference = opened && !isSame && differenceFrom(video, size, opened);
    const isUsed = opened && !difference && (isSame || isCopy) && latest === file;
    if (isUsed) playing.use(opened, !isSame);
    else if (opened) discard(opened.element);
    if (latest !== file) return;
    verdict.className = isUsed ? "muted" : "error";
    if (isUsed) refill(verdict, `Playing ${file.name}.`);
    else if (!opened) refill(verdict, `This browser cannot play ${file.name}. Choose a copy made with: ffmpeg -i VIDEO copy.mp4`);
    else if (difference) refill(verdict, `${file.name} is not the video that was analysed: ${difference}. Choose ${video.source}.`);
    else {
      refill(verdict, `${file.name} is not the file that was analysed. Choose ${video.source}. `,
        el("button.link", { onclick: () => choose(file, true) }, "It is a copy of that video: use it"));
    }
  }
  const label = el("label", el("span.muted", "To play the video, choose its file. It stays on this computer. "), input);
  return el("div.chooser.screen", label, verdict);
}

async function isTheFileOf(video, file) {
  if (!video.fingerprint) return file.name.normalize() === video.source.split(/[/\\]/).at(-1).normalize();
  if (!crypto.subtle) return video.fingerprint.startsWith(`${file.size}-`); // a page from plain HTTP may not hash
  const starts = Array.from({ length: FINGERPRINT_BLOCKS }, (_, block) =>
    Math.floor((Math.max(file.size - FINGERPRINT_BYTES, 0) * block) / (FINGERPRINT_BLOCKS - 1)));
  const blocks = await new Blob(starts.map((start) => file.slice(start, start + FINGERPRINT_BYTES))).arrayBuffer();
  const digest = [...new Uint8Array(await crypto.subtle.digest("SHA-256", blocks))].map((byte) => byte.toString(16).padStart(2, "0"));
  return `${file.size}-${digest.join("")}`.startsWith(video.fingerprint);
}

// What rules out even a converted copy.
function differenceFrom(video, size, { element, origin }) {
  const { videoWidth: width, videoHeight: height, duration } = element;
  if (Math.abs(Math.log((width * size.height) / (height * size.width))) > 0.03) return `it is ${width}×${height}, not ${size.width}×${size.height}`;
  const expected = video.duration_s ?? Math.max(video.last_s, duration);
  const isOtherLength = Number.isFinite(duration) && Math.abs(duration - expected) > 1 + origin + 0.02 * expected;
  return isOtherLength && `it is ${clock(duration)} long, not ${clock(expected)}`;
}
