// Plotly reads text as markup, so all text reaches it through `plain`.
const plain = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const shorten = (text, size) => (text.length > size ? text.slice(0, size - 1) + "…" : text);
const when = (moment, dated) => (dated ? instant(moment).replace(" 00:00", "") : `story ${moment + 1}`);
const along = (moments, dated) => (dated ? moments.map(instant) : moments.map((moment) => moment + 1));
const timeAxis = (dated) => ({ type: dated ? "date" : "linear", title: { text: dated ? "" : "Story number" } });

// A trace with a `key` is listed above the chart, where it can be hidden. Unlike Plotly's legend, that takes the
// keyboard and has room for whole names.
function legend(target, traces) {
  const [keys, choice] = [Map.groupBy(traces.keys(), (at) => traces[at].key), `${target.id}-hidden`];
  keys.delete(undefined);
  const hidden = new Set(chosen(choice).split("\n").filter(Boolean));
  const buttons = [...keys].map(([key, own]) => {
    const { line, marker } = traces[own[0]];
    const swatch = element("span", { className: `swatch ${marker?.symbol ?? ""}` });
    Object.assign(swatch.style, { color: line?.color ?? marker.color, borderTopStyle: { dot: "dotted", solid: "solid" }[line?.dash ?? "solid"] ?? "dashed" });
    for (const at of own) traces[at].visible = !hidden.has(key);
    const button = element("button", { ariaPressed: !hidden.has(key) }, swatch, key);
    button.onclick = () => {
      if (!hidden.delete(key)) hidden.add(key);
      button.ariaPressed = !hidden.has(key);
      remember({ [choice]: [...hidden].join("\n") });
      Plotly.restyle(target, { visible: !hidden.has(key) }, own);
    };
    return button;
  });
  return buttons.length ? element("div", { className: "key" }, buttons) : "";
}

function clear(target) {
  Plotly.purge(target);
  target.replaceChildren();
  if (target.previousElementSibling?.className === "key") target.previousElementSibling.remove();
}

function draw(target, traces, layout, onClick) {
  clear(target);
  target.before(legend(target, traces));
  const axis = (own) => ({ gridcolor: "#e8ecf0", zeroline: false, automargin: true, ...own });
  Plotly.newPlot(
    target,
    traces,
    {
      height: 340,
      margin: { l: 45, r: 10, t: 10, b: 45 },
      font: { family: "system-ui, sans-serif", size: 12, color: "#1d2733" },
      showlegend: false,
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
  clear(target);
  target.append(hint(why));
}

// A dot for each moment, on a line from `low` to `high`.
function lane(moments, [low, high]) {
  const dot = (moment) => element("i", { style: `left: ${(100 * (moment - low)) / (high - low || 1)}%` });
  return element("span", { className: "lane" }, moments.map(dot));
}
