// Plotly reads text as markup, so all text reaches it through `plain`.
const plain = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const shorten = (text, size) => (text.length > size ? text.slice(0, size - 1) + "…" : text);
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
