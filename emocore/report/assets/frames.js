// The frames of a video that the page holds. Each list is of [time, text], in order of time:
// `moments` are whole frames, `glimpses` tell only of a gap or a flag, `sketches` hold only boxes, and `stills` pictures.

const PICTURES_LAST_S = 10;
const SAME_TIME_S = 0.001;

function indexAt(timed, seconds) {
  let [low, high] = [0, timed.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (timed[middle][0] <= seconds + SAME_TIME_S) low = middle;
    else high = middle;
  }
  return low;
}

const exactlyAt = (timed, seconds) => [timed[indexAt(timed, seconds)]].find((one) => Math.abs(one?.[0] - seconds) <= SAME_TIME_S)?.[1];

// Visual evidence is made only now and then, so a person borrows their latest.
function momentAt({ moments }, seconds) {
  const index = indexAt(moments, seconds), frame = JSON.parse(moments[index][1]);
  const recent = moments.slice(indexAt(moments, frame.time_s - PICTURES_LAST_S), index).filter(([, text]) => text.includes('"pictures"'));
  for (const earlier of recent.reverse().map(([, text]) => JSON.parse(text))) {
    for (const person of frame.people) {
      const pictures = earlier.people.find((one) => one.id === person.id)?.pictures;
      person.pictures ??= pictures?.map((one) => ({ ...one, caption: `${one.caption} (at ${clock(earlier.time_s)})` }));
    }
  }
  return frame;
}

// The whole frame, where the page has it too.
function fullest(video, text) {
  const frame = JSON.parse(text);
  return exactlyAt(video.moments, frame.time_s) ? momentAt(video, frame.time_s) : frame;
}

// The boxes to draw at a time, on a frame of the given size.
function sketchAt({ sketches }, seconds, { width, height }) {
  const people = JSON.parse(sketches[indexAt(sketches, seconds)][1]);
  return { width, height, people: people.map(([id, name, emotion, flagged, ...box]) => ({ id, name, emotion, box, anomaly: { flagged } })) };
}

// The frame nearest to `seconds`, between two times, that `fits`.
function frameThat(video, fits, seconds, from, to) {
  const between = [...video.moments, ...video.glimpses].filter(([time]) => time >= from && time < to);
  const found = between.sort((a, b) => Math.abs(a[0] - seconds) - Math.abs(b[0] - seconds)).find(([, text]) => fits(JSON.parse(text)));
  return found && fullest(video, found[1]);
}
