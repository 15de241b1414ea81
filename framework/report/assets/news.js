// What the pages of events and of topics share: stories, the period, search, and lists that open and grow.
const STORY = ["story", "stories"];
const storyOf = ([id, day, outlet, headline, url, opening]) => ({ id, day, outlet, headline, url, opening });
const STORIES = DATA.stories.map((fields, at) => ({ ...storyOf(fields), moment: DATA.moments[at], position: at }));
for (const at of DATA.fresh) STORIES[at].fresh = true;

let view;
const inPeriod = (moment) => moment >= view.from && moment < view.to;
const isFresh = (story) => (view.narrowed ? inPeriod(story.moment) : Boolean(story.fresh));
const total = (points) => points.reduce((sum, point) => sum + point.count, 0);
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("’", "'").toLowerCase();
const fitsSearch = (text) => view.words.every((word) => text.includes(word));
const isFound = (story) => fitsSearch((story.text ??= folded(`${story.headline} ${story.opening} ${story.outlet} ${story.id}`)));
const latestFirst = (a, b) => b.moment - a.moment || b.position - a.position;

// `earlier` has the moments and counts of the stories that are not listed.
const pointsOf = (stories, earlier = []) => [
  ...earlier.map(([moment, count]) => ({ moment, count })),
  ...stories.map((story) => ({ moment: story.moment, count: 1, fresh: story.fresh, story })),
];
const within = (points) => (view.narrowed ? points.filter((point) => inPeriod(point.moment)) : points);

function storyItem(story, ...facts) {
  const time = story.day === null ? "" : story.day % 1 ? `${instant(story.day)} UTC` : instant(story.day).slice(0, 10);
  const link = { href: story.url, target: "_blank", rel: "noopener noreferrer" };
  const headline = /^https?:\/\//i.test(story.url) ? element("a", link, story.headline) : story.headline;
  const id = story.id === story.url || story.id === story.headline ? "" : element("span", { className: "id" }, story.id);
  return element(
    "article",
    { className: `item ${story.fresh ? "fresh" : ""}` },
    element("p", { className: "headline", dir: "auto" }, headline),
    factLine(time, story.outlet, ...facts, id),
    story.opening && element("p", { className: "opening", dir: "auto" }, story.opening),
  );
}

function factLine(...facts) {
  const parts = facts.filter(Boolean).map((fact, at) => [at ? " · " : "", element("bdi", {}, fact)]);
  return element("span", { className: "facts" }, parts);
}

function outletLine({ outlets = [], outletCount }) {
  const named = outlets.map(([name, count]) => `${name} (${count.toLocaleString("en")})`).join(", ");
  const more = outletCount > outlets.length ? `, and ${(outletCount - outlets.length).toLocaleString("en")} more` : "";
  return outlets.length > 0 && element("p", {}, element("b", {}, `${counted(outletCount, "outlet")}: `), named + more);
}

// Something that opens. Its `body` is made only then, and its key stands in the address while it is open.
function opener(key, summary, body, className = "group") {
  const details = element("details", { className }, element("summary", {}, summary));
  const fill = () => details.children.length === 1 && details.append(element("div", { className: "body" }, body()));
  details.ontoggle = () => {
    if (!details.isConnected || details.open === view.open.has(key)) return;
    details.open ? (fill(), view.open.add(key)) : view.open.delete(key);
    remember({ open: [...view.open].join(" ") });
  };
  if ((details.open = view.open.has(key))) fill();
  return details;
}

const groupSummary = (name, facts, points, range, headline) => [
  element("span", { className: "about" }, element("b", { dir: "auto" }, name), headline && element("span", { dir: "auto", className: "typical" }, headline), factLine(...facts)),
  sparkline(points, range),
  element("span", { className: "size" }, total(points).toLocaleString("en")),
];

// A list that shows a few items, and more on request. It reaches as far as any item whose `keyOf` is open.
function paged(items, size, show, keyOf = () => null) {
  const [list, more] = [element("div", {}), element("button", { type: "button", className: "more" })];
  const extend = (count) => {
    const added = items.slice(list.children.length, count).map((item) => show(item, keyOf(item)));
    list.append(...added);
    more.textContent = `Show more (${(items.length - list.children.length).toLocaleString("en")} left)`;
    more.hidden = list.children.length === items.length;
    return added;
  };
  more.onclick = () => {
    const [next] = extend(list.children.length + Math.max(25, list.children.length));
    (next.querySelector("summary") ?? Object.assign(next, { tabIndex: -1 })).focus();
  };
  extend(Math.max(size, items.findLastIndex((item) => view.open.has(keyOf(item))) + 1));
  return [list, more];
}

const section = (id, heading, note, ...body) =>
  element("section", { id }, element("h2", {}, heading, " ", element("small", {}, note)), ...body);

function choice(name, label, options) {
  const select = element("select", { id: name }, options.map(([value, text]) => element("option", { value }, text)));
  byId("more-controls").append(element("label", {}, `${label} `, select));
  return select;
}

// `page` has the `nouns` and `points()` of the chart at the top, and `browse()` and `search()`, which give the
// status line and the sections. `defaults` has the values of its own controls.
function start(page, defaults) {
  const fields = [...byId("controls").querySelectorAll("input, select")];
  const momentOf = (text) => (DATA.dated ? Date.parse(text) / 864e5 : Number(text) - 1);
  const fieldText = (moment) => (DATA.dated ? dateOf(moment) : Math.floor(moment) + 1);
  const go = (choices) => (history.pushState(null, "", addressWith(choices)), restore());

  function show() {
    const [from, to] = ["from", "to"].map((name) => (byId(name).value ? momentOf(byId(name).value) : null));
    const words = folded(byId("q").value).replace(/["“”]/g, " ").split(/\s+/).filter(Boolean);
    view = { words, from: from ?? -Infinity, to: (to ?? Infinity) + 1, narrowed: from !== null || to !== null };
    view.open = new Set((chosen("open") || (DATA.open ?? "")).split(" ").filter(Boolean));
    view.freshWords = view.narrowed ? "in this period" : DATA.freshWords;
    const points = within(page.points());
    view.range = rangeOf(points);
    const recentDays = Math.max(14, 3 * (view.range[1] - rangeOf(points.filter((point) => point.fresh))[0]));
    view.recentRange = view.narrowed || !DATA.dated ? view.range : [Math.max(view.range[0], view.range[1] - recentDays), view.range[1]];
    const narrow = (bin) => go({ from: fieldText(bin.start), to: fieldText(Math.ceil(bin.end) - 1) });
    byId("overview").replaceChildren(volumeChart(points, view.range, page.nouns, narrow) ?? "");
    const [status, ...sections] = words.length ? page.search() : page.browse();
    byId("status").textContent = view.from >= view.to ? "The period ends before it begins." : status;
    byId("content").replaceChildren(...sections);
  }

  function restore() {
    for (const field of fields) {
      field.value = chosen(field.id) || (defaults[field.id] ?? "");
      if (field.selectedIndex < 0) field.value = defaults[field.id];
    }
    show();
  }

  let typing;
  byId("controls").onsubmit = (event) => event.preventDefault();
  byId("controls").oninput = ({ target }) => {
    clearTimeout(typing);
    remember({ [target.id]: target.value === defaults[target.id] ? "" : target.value });
    target.id === "q" ? (typing = setTimeout(show, 150)) : show();
  };
  addEventListener("hashchange", () => {
    restore();
    if (document.activeElement === document.body) byId("content").querySelector("summary")?.focus(); // its link is gone
  });
  restore();

  const [first, end] = rangeOf(page.points());
  const spans = [[1, "Last day"], [7, "7 days"], [30, "30 days"]].filter(([days]) => DATA.dated && days < end - first);
  const button = (text, from) => element("button", { type: "button", onclick: () => go({ from, to: "" }) }, text);
  byId("periods").append(...spans.map(([days, text]) => button(text, fieldText(end - days))), button("All", ""));
}
