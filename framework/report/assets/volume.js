// Volume over time. A point is {moment, count, fresh}, and a moment is a day or, with no times, a story's number.
const DAY_STEPS = [[1 / 24, "an hour"], [1 / 4, "6 hours"], [1, "a day"], [7, "a week"], [14, "2 weeks"], [28, "4 weeks"], [91, "13 weeks"], [364, "52 weeks"]];
const dateOf = (moment) => (DATA.dated ? instant(moment).slice(0, 10) : `story ${(Math.floor(moment) + 1).toLocaleString("en")}`);
const spanOf = (first, last) => [...new Set([dateOf(first), dateOf(last)])].join(" to ");

// The days that some points cover, less a few that lie so far from the rest that they would flatten the chart.
function rangeOf(points) {
  const moments = Float64Array.from(points, (point) => point.moment).sort();
  if (!moments.length) return [0, 1];
  const spare = moments.length < 3 ? 0 : Math.ceil(moments.length / 200);
  const reach = Math.max(365, 2 * (moments.at(-1 - spare) - moments[spare]));
  const near = DATA.dated ? moments.filter((each) => each >= moments[spare] - reach && each <= moments.at(-1 - spare) + reach) : moments;
  return [Math.floor(near[0]), Math.floor(near.at(-1)) + 1];
}

function binned(points, [low, high], most) {
  const hasHours = high - low <= 7 && points.every((point) => point.story) && points.some((point) => point.moment % 1);
  const fits = ([days]) => (high - low) / days <= most && (days >= 1 || hasHours);
  const size = Math.ceil((high - low) / most);
  const [step, unit] = (DATA.dated && DAY_STEPS.find(fits)) || [size, counted(size, ...(DATA.dated ? ["day"] : ["story", "stories"]))];
  // The last bin ends with the range, so that the latest news is not a part of one.
  const count = Math.ceil((high - low) / step - 1e-6);
  const bins = Array.from({ length: count }, (_, at) => ({ start: Math.max(low, high - (count - at) * step), end: high - (count - at - 1) * step, count: 0, fresh: 0 }));
  let outside = 0;
  for (const point of points) {
    const bin = bins[count - 1 - Math.floor((high - point.moment) / step - 1e-6)];
    if (!bin || point.moment < low) outside += point.count;
    else Object.assign(bin, { count: bin.count + point.count, fresh: bin.fresh + (point.fresh ? point.count : 0) });
  }
  const name = (bin) => (step < 1 ? `${instant(bin.start)} UTC` : spanOf(bin.start, bin.end - 1));
  return { bins, unit, outside, name, peak: bins.reduce((best, bin) => (bin.count > best.count ? bin : best)) };
}

function drawing(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function bars({ bins, peak }, attributes, ...over) {
  const height = (count) => count && Math.max(6, (100 * count) / Math.max(peak.count, 4)); // one story is no peak
  const width = Math.min(0.85, bins.length / 12);
  const path = (kind) => bins.map((bin, at) => (bin[kind] ? `M${at + (1 - width) / 2} 100v${-height(bin[kind])}h${width}V100z` : "")).join("");
  const shapes = ["count", "fresh"].map((kind) => drawing("path", { class: kind, d: path(kind) }));
  return drawing("svg", { viewBox: `0 0 ${bins.length} 100`, preserveAspectRatio: "none", ...attributes }, ...shapes, ...over);
}

const sparkline = (points, range) => bars(binned(points, range, 40), { class: "spark", "aria-hidden": true });

// `onBin` is a short cut for the mouse: the fields From and To do the same.
function volumeChart(points, range, nouns, onBin) {
  const volume = binned(points, range, 130);
  if (!volume.peak.count) return null;
  const caption =
    `${volume.bins.length > 1 ? `A bar is ${volume.unit}. Peak: ` : ""}${counted(volume.peak.count, ...nouns)}, ${volume.name(volume.peak)}.` +
    (onBin && volume.bins.some((bin) => bin.fresh) ? ` Orange is what came ${DATA.freshWords}.` : "") +
    (volume.outside ? ` ${counted(volume.outside, ...nouns)} with a far-off date not drawn.` : "");
  const targets = volume.bins.map((bin, at) => {
    const tip = drawing("title", {}, `${volume.name(bin)}: ${counted(bin.count, ...nouns)}`);
    return Object.assign(drawing("rect", { x: at, width: 1, height: 100 }, tip), { onclick: onBin && (() => onBin(bin)) });
  });
  const ticks = [...new Set([0, 0.5, 1].map((share) => dateOf(range[0] + share * (range[1] - 1 - range[0]))))];
  return element(
    "figure",
    { className: `volume ${onBin ? "link" : ""}` },
    bars(volume, { role: "img", "aria-label": "Volume over time" }, ...targets),
    element("div", { className: "ticks" }, ticks.map((tick) => element("span", {}, tick))),
    element("figcaption", { className: "hint" }, caption),
  );
}
