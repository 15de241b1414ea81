const [BLUE, RED] = DATA.colours;
const DASHES = ["solid", "dash", "dashdot", "dot", "longdashdot"];
const colour = (system) => DATA.colours[DATA.systems.indexOf(system) % DATA.colours.length];
const [scoreName, ...kindNames] = DATA.labels;

function drawDet(group) {
  const traces = group.entries.flatMap((entry) => {
    const [color, name] = [colour(entry.system), plain(shorten(entry.system, 200))];
    const series = (points, what, style) => ({
      x: points.x,
      y: points.y,
      key: entry.system,
      mode: "markers",
      cliponaxis: false,
      hoverinfo: "text",
      hovertext: points.rates.map(([falseAlarms, misses], at) => {
        const threshold = points.thresholds ? `, threshold ${points.thresholds[at]}` : "";
        return `${name}${what}<br>${misses}% missed, ${falseAlarms}% false alarms${threshold}`;
      }),
      ...style,
    });
    const dash = entry.curve.x.length ? DASHES[DATA.systems.indexOf(entry.system) % DASHES.length] : "solid";
    return [
      series(entry.curve, "", { mode: "lines", line: { color, dash, width: 2 } }),
      series(entry.topicPoints, ", one topic", { marker: { color, size: 5, opacity: 0.35 } }),
      series(entry.actual, ", actual", { marker: { color: "white", size: 11, line: { color, width: 2.5 } } }),
      series(entry.minimum, ", minimum", { marker: { color, size: 9, symbol: "diamond" } }),
    ];
  });
  const [xaxis, yaxis] = ["False alarms (%)", "Misses (%)"].map((text, at) => ({ ...group.axes[at], title: { text } }));
  draw(byId("det"), traces, { height: 440, xaxis, yaxis });
}

function drawDifferences(group, entry, rival, onTopic) {
  const bars = group.topics
    .map((name, at) => ({ name, at, own: entry.byTopic[at], other: rival ? rival.byTopic[at] : 0 }))
    .filter((bar) => bar.own !== null && bar.other !== null)
    .map((bar) => ({ ...bar, gap: bar.own - bar.other }))
    .sort((a, b) => a.gap - b.gap);
  const better = (bar) => (DATA.lowerIsBetter ? bar.gap < 0 : bar.gap > 0);
  const [wins, ties] = [bars.filter(better).length, bars.filter((bar) => bar.gap === 0).length];
  byId("difference-summary").textContent =
    (rival ? `${entry.system} is better on ${counted(wins, "topic")}, equal on ${ties} and worse on ${bars.length - wins - ties}. ` : "") +
    "Click a bar to open its topic, or go to it with the arrow keys and press Enter.";
  const figures = (bar) => `${bar.own}${rival ? ` against ${bar.other}` : ""}`;
  const trace = {
    type: "bar",
    y: bars.map((bar) => bar.gap),
    marker: { color: bars.map((bar) => (!rival || better(bar) ? BLUE : RED)) },
    hovertext: bars.map((bar) => `${plain(shorten(bar.name, 80))}<br>${figures(bar)}`),
    hoverinfo: "text",
  };
  const xaxis = { title: { text: "Topics, sorted" }, showticklabels: false };
  const yaxis = { title: { text: DATA.measure + (rival ? " difference" : "") }, zeroline: true };
  draw(byId("difference-chart"), [trace], { hovermode: "x", xaxis, yaxis }, (point) => onTopic(bars[point.pointIndex].at));
  let current = -1;
  byId("difference-bar").textContent = "";
  byId("difference-chart").onkeydown = (event) => {
    if (event.key === "Enter" && bars[current] && event.target === event.currentTarget) return onTopic(bars[current].at);
    const next = { ArrowRight: current + 1, ArrowLeft: current - 1, Home: 0, End: -1 }[event.key];
    if (next === undefined || !bars.length) return;
    event.preventDefault();
    current = next < 0 ? bars.length - 1 : next % bars.length;
    byId("difference-bar").textContent = `${bars[current].name}: ${figures(bars[current])}`;
    Plotly.restyle(byId("difference-chart"), { selectedpoints: [[current]] });
  };
}

function drawTopic(group, view) {
  const kinds = [
    ["rightly rejected", "#b5bec8", "circle"],
    ["false alarm", "#E69F00", "triangle-up"],
    ["miss", RED, "x"],
    ["found", BLUE, "circle"],
  ];
  const traces = kinds.map(([name, color, symbol], kind) => {
    const own = (values) => values.filter((_, at) => view.kinds[at] === String(kind));
    return { key: name, name, x: along(own(view.when), group.dated), y: own(view.scores), mode: "markers", marker: { color, symbol, size: 8 } };
  });
  draw(byId("topic-chart"), traces, { height: 300, xaxis: timeAxis(group.dated), yaxis: { title: { text: scoreName } } });
}

function drawDistributions(entry) {
  const traces = entry.scores.shares.map((y, at) => ({
    type: "bar",
    key: kindNames[at],
    name: kindNames[at],
    x: entry.scores.centres,
    y,
    marker: { color: [BLUE, RED][at], opacity: 0.6 },
  }));
  const yaxis = { title: { text: "Share of its kind" }, tickformat: ".0%" };
  draw(byId("distribution-chart"), traces, { barmode: "overlay", bargap: 0, xaxis: { title: { text: scoreName } }, yaxis });
}

function drawSources(group) {
  if (!Object.keys(group.entries[0].sources).length) return nothing(byId("source-chart"), "The stories do not name two or more sources.");
  const traces = group.entries.map((entry) => ({
    type: "bar",
    key: entry.system,
    name: plain(shorten(entry.system, 40)),
    x: Object.keys(entry.sources).map(plain),
    y: Object.values(entry.sources),
    marker: { color: colour(entry.system) },
  }));
  const ticktext = Object.keys(group.entries[0].sources).map((source) => plain(shorten(source, 24)));
  const xaxis = { type: "category", tickvals: traces[0].x, ticktext, autotickangles: [0, 90], title: { text: "The largest sources" } };
  draw(byId("source-chart"), traces, { xaxis, yaxis: { title: { text: "Story-weighted cost" } } });
}

function drawTuning(entry) {
  const [tuning, holder] = [entry.tuning, byId("tuning-charts")];
  [...holder.children].forEach((chart) => Plotly.purge(chart));
  holder.replaceChildren();
  const chosen = tuning?.curves.map((curve) => `${curve.name} ${curve.chosen}`).join(", ");
  byId("tuning-summary").textContent = tuning
    ? `${counted(tuning.tried, "setting")} tried. Chosen: ${chosen || "the calibration alone"}.`
    : `${entry.system} was not tuned.`;
  const curves = tuning?.curves.filter((curve) => curve.x.length > 1) ?? [];
  holder.append(...curves.map(() => element("div", { className: "chart" })));
  curves.forEach((curve, at) => {
    const marker = { color: curve.x.map((x) => (x === curve.chosen ? RED : BLUE)), size: curve.x.map((x) => (x === curve.chosen ? 13 : 7)) };
    const [y, text] = tuning.votes ? [tuning.votes, "Topics for which it is best"] : [curve.y, `Best ${tuning.objective} on dev`];
    const shape = tuning.votes ? { type: "bar" } : { mode: "lines+markers", line: { color: BLUE } };
    const xaxis = { type: "category", title: { text: plain(curve.name) } };
    draw(holder.children[at], [{ x: curve.x.map(plain), y, marker, ...shape }], { height: 260, xaxis, yaxis: { title: { text } } });
  });
}
