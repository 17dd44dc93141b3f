// Windows in the plainest way: every tuple is kept, and every window is worked out from all of them.

export const iso = (ms) => new Date(ms).toISOString().replace(".000Z", "Z");

export function groupsOf(items, nameOf) {
  const groups = new Map();
  for (const item of items) groups.set(nameOf(item), [...(groups.get(nameOf(item)) ?? []), item]);
  return [...groups.values()];
}

export function splitLate(events, { slide, gap }, lag) {
  const [timely, late] = [[], []];
  let watermark = -Infinity;
  for (const event of events) {
    const isLate = gap ? event.time < watermark : (Math.floor(event.time / slide) + 1) * slide <= watermark;
    (isLate ? late : timely).push(event);
    watermark = Math.max(watermark, event.time - lag);
  }
  return { timely, late };
}

/** Of one key. */
export function timeWindows(events, { length, slide, gap }) {
  const times = events.map(({ time }) => time).sort((a, b) => a - b);
  const spans = [];
  if (gap) {
    for (const time of times) {
      if (spans.length > 0 && time < spans.at(-1).end) spans.at(-1).end = time + gap;
      else spans.push({ start: time, end: time + gap });
    }
  } else {
    for (let end = Math.floor(times[0] / slide) * slide; end <= times.at(-1) + length; end += slide) {
      spans.push({ start: end - length, end });
    }
  }
  return spans
    .map(({ start, end }) => ({
      bounds: { start: iso(start), end: iso(end) },
      events: events.filter(({ time }) => start <= time && time < end),
    }))
    .filter((window) => window.events.length > 0);
}

/** Of one key. The last may be short. */
export function countWindows(events, { length, slide }) {
  const windows = [];
  for (let end = slide; end - slide < events.length; end += slide) {
    windows.push(events.slice(Math.max(0, end - length), end));
  }
  return windows;
}

export const AGGREGATES = {
  count: "count",
  sum: { sum: "value" },
  min: { min: "value" },
  max: { max: "value" },
  mean: { mean: "value" },
  common: { top: 2, of: "value" },
  latest: { top: 2, of: "value", by: "time" },
};

export function aggregatesOf(events) {
  const values = events.map(({ value }) => value);
  const sum = values.reduce((a, b) => a + b, 0);
  const top = (name, scoreOf) =>
    groupsOf(events, ({ value }) => value)
      .map((group) => ({ value: group[0].value, [name]: scoreOf(group) }))
      .sort((a, b) => b[name] - a[name] || (String(a.value) < String(b.value) ? -1 : 1))
      .slice(0, 2);
  return {
    ...{ count: values.length, sum, min: Math.min(...values), max: Math.max(...values), mean: sum / values.length },
    common: top("count", (group) => group.length),
    latest: top("time", (group) => Math.max(...group.map(({ time }) => time))),
  };
}
