"use strict";
const DATA = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

// All text reaches the page through text nodes, or through `plain` where Plotly would read it as markup.
function element(tag, attributes, ...children) {
  const made = Object.assign(document.createElement(tag), attributes);
  made.append(...children.flat().filter((child) => child !== null && child !== undefined && child !== ""));
  return made;
}

const plain = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const shorten = (text, size) => (text.length > size ? text.slice(0, size - 1) + "…" : text);
const hint = (text) => element("p", { className: "hint" }, text);
const counted = (count, one, many = one + "s") => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
const instant = (days) => new Date(Math.round(days * 1440) * 6e4).toISOString().slice(0, 16).replace("T", " ");
const when = (moment, dated) => (dated ? instant(moment).replace(" 00:00", "") : `story ${moment + 1}`);
const along = (moments, dated) => (dated ? moments.map(instant) : moments.map((moment) => moment + 1));
const timeAxis = (dated) => ({ type: dated ? "date" : "linear", title: { text: dated ? "" : "Story number" } });

function draw(target, traces, layout, onClick) {
  if (!target.data) target.replaceChildren();
  const axis = (own) => ({ gridcolor: "#e8ecf0", zeroline: false, automargin: true, ...own });
  Plotly.newPlot(
    target,
    traces,
    {
      height: 340,
      margin: { l: 55, r: 15, t: 10, b: 45 },
      font: { family: "system-ui, sans-serif", size: 12, color: "#1d2733" },
      legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom" },
      hovermode: "closest",
      ...layout,
      xaxis: axis(layout.xaxis),
      yaxis: axis(layout.yaxis),
    },
    { responsive: true, displaylogo: false, modeBarButtons: [["zoom2d", "pan2d", "resetScale2d", "toImage"]] },
  );
  if (onClick) target.on("plotly_click", (event) => onClick(event.points[0]));
}

function nothing(target, why) {
  Plotly.purge(target);
  target.replaceChildren(hint(why));
}

// A cell is text, a node, or {content, value}. Columns from `words` on are numbers.
function sortableTable(header, rows, words) {
  const cells = (row) => row.cells.map((cell) => (cell?.content === undefined ? { content: cell, value: cell } : cell));
  const kind = (cell, at) => (at >= words ? "number" : /^\d{4}-\d\d-\d\d$/.test(cell.content) ? "date" : "");
  const made = rows.map((row) => {
    const line = element("tr", { className: row.onClick ? "link" : "", onclick: row.onClick ?? null });
    line.append(...cells(row).map((cell, at) => element("td", { className: kind(cell, at) }, cell.content)));
    return { line, values: cells(row).map((cell) => cell.value) };
  });
  const body = element("tbody", {}, made.map((row) => row.line));
  const numeric = (value) => (typeof value === "number" ? value : Number(value));
  const order = (a, b) => {
    const difference = numeric(a) - numeric(b);
    return Number.isNaN(difference) ? String(a).localeCompare(String(b), "en", { numeric: true }) : difference;
  };
  const heads = header.map((name, at) => {
    const head = element("th", { className: at < words ? "" : "number", ariaSort: "none", tabIndex: 0 }, name);
    head.onclick = () => {
      const sign = head.ariaSort === "ascending" ? -1 : 1;
      heads.forEach((other) => (other.ariaSort = "none"));
      head.ariaSort = sign > 0 ? "ascending" : "descending";
      const missing = (row) => row.values[at] === null;
      const sorted = [...made].sort((a, b) => missing(a) - missing(b) || sign * order(a.values[at], b.values[at]));
      body.append(...sorted.map((row) => row.line));
    };
    head.onkeydown = (event) => event.key === "Enter" && head.click();
    return head;
  });
  const table = element("table", {}, element("thead", {}, element("tr", {}, heads)), body);
  table.lines = made.map((row) => row.line);
  return table;
}

// `terms` are [word, weight] pairs, which are listed and marked in the text.
function storyCard(facts, title, text, terms = []) {
  const words = new Set(terms.map(([word]) => word));
  const marked = (content) =>
    content.split(/([\p{L}\p{N}\p{M}]+)/u).map((part) => (words.has(part.toLowerCase()) ? element("mark", {}, part) : part));
  return element(
    "div",
    { className: "story" },
    element("small", {}, facts.filter(Boolean).join(" · ")),
    title && element("p", {}, element("b", {}, marked(title))),
    text && element("p", {}, marked(text)),
    element("div", {}, terms.map(([word, weight]) => element("span", { className: "term" }, `${word} ${weight}`))),
  );
}

// A row of dots for each of `lanes`: {label, size, when, hover}.
function drawTimeline(target, lanes, dated, colours, onClick) {
  const traces = lanes.map((lane, at) => ({
    x: along(lane.when, dated),
    y: lane.when.map(() => at),
    mode: "lines+markers",
    line: { color: "#dfe4ea", width: 1 },
    marker: { color: colours[at % 6], size: 7, opacity: 0.6 },
    hovertext: plain(shorten(lane.hover, 110)),
    hoverinfo: "text+x",
  }));
  const ticktext = lanes.map((lane) => plain(`${shorten(lane.label, 46)} (${lane.size})`));
  const yaxis = { tickvals: lanes.map((_, at) => at), ticktext, range: [lanes.length - 0.4, -0.6], showgrid: false };
  const layout = { height: 70 + 19 * lanes.length, showlegend: false, xaxis: { ...timeAxis(dated), side: "top" }, yaxis };
  draw(target, traces, layout, onClick && ((point) => onClick(point.curveNumber)));
}
