// The page of `detect`. A group is a storyline or an event, and a storyline of one event is shown as that event.
for (const at of DATA.copies) STORIES[at].copy = true;
const originals = (stories) => stories.filter((story) => !story.copy);

function groupOf(given, kind, stories) {
  const first = STORIES[given.first] ?? storyOf(given.first);
  const points = pointsOf(originals(stories), given.earlier);
  return { ...given, kind, first, stories, points, name: given.name ?? first.headline, label: `${kind} ${given.key}` };
}

const EVENTS = DATA.events.map((event) => groupOf(event, "event", event.stories.map((at) => STORIES[at])));
for (const event of EVENTS) for (const story of event.stories) story.event = event;
const EVENTS_BY_STORYLINE = Map.groupBy(EVENTS, (event) => event.storyline);
const STORYLINES = DATA.storylines.map((storyline) => {
  const events = EVENTS_BY_STORYLINE.get(storyline.key);
  const whole = { ...groupOf(storyline, "storyline", events.flatMap((event) => event.stories)), events };
  for (const event of events) event.parent = whole;
  return whole;
});
const TOP_GROUPS = [...STORYLINES, ...EVENTS.filter((event) => !event.parent)];

const isNew = (group) => (view.narrowed ? inPeriod(group.span[0]) : Boolean(group.first.fresh));
const sizeOf = (group) => total(within(group.points));
const addedTo = (group) => (view.narrowed ? sizeOf(group) : total(group.points.filter((point) => point.fresh)));
const isInPeriod = (group) => sizeOf(group) > 0 || group.stories.some((story) => inPeriod(story.moment));
const addressOf = (group) => addressWith({ q: group.label, open: `found-${group.kind[0]}${group.key}`, from: "", to: "" });
const linkTo = (group) => element("a", { href: addressOf(group) }, group.kind === "event" ? group.label : `${group.label}, ${group.name}`);

function ranked(groups, figure) {
  const figures = new Map(groups.map((group) => [group, figure(group)]));
  return groups.toSorted((a, b) => figures.get(b) - figures.get(a) || b.span[1] - a.span[1]);
}

const inOrder = (groups) => ranked(groups.filter(isInPeriod), byId("order").value === "latest" ? (group) => group.span[1] : sizeOf);

function groupList(place, groups, size, range = view.range) {
  const show = (group, key) => {
    const added = view.narrowed ? 0 : addedTo(group);
    const facts = [
      isNew(group) ? element("span", { className: "badge" }, "new") : added > 0 && element("span", { className: "badge" }, `+${added}`),
      spanOf(...group.span),
      group.events && counted(group.eventCount, "event"),
      group.outletCount > 1 ? counted(group.outletCount, "outlet") : group.first.outlet,
    ];
    return opener(key, groupSummary(group.name, facts, within(group.points), range, group.kind === "event" && group.headline), () => groupBody(place, group));
  };
  return groups.length ? paged(groups, size, show, (group) => `${place}-${group.kind[0]}${group.key}`) : hint("None.");
}

function groupBody(place, group) {
  const stories = group.stories.filter((story) => inPeriod(story.moment)).sort(latestFirst);
  const unlisted = total(group.points.filter((point) => !point.story));
  const copies = group.stories.length - originals(group.stories).length;
  const about = hint(
    `${group.label[0].toUpperCase()}${group.label.slice(1)}: ${counted(group.size, ...STORY)} in all`,
    copies > 0 && `, and ${counted(copies, "copy", "copies")}`,
    unlisted > 0 && `, with ${unlisted.toLocaleString("en")} too early to be listed`,
    ". ",
    group.parent && ["Part of ", linkTo(group.parent), "."],
  );
  if (group.size === 1 && !copies) return [storyItem(group.first), about];
  const overview = [about, volumeChart(group.points, rangeOf(group.points), STORY), outletLine(group), element("h3", {}, "First story"), storyItem(group.first)];
  if (group.events) return [overview, element("h3", {}, `Events${view.narrowed ? " in this period" : ""}`), groupList(place, inOrder(group.events), 10, rangeOf(within(group.points)))];
  const heading = element("h3", {}, `Stories${view.narrowed ? " in this period" : ""}, the latest first`);
  return [overview, stories.length > 0 && [heading, ...paged(stories, 10, (story) => storyItem(story, story.copy && "a copy"))]];
}

function browse() {
  const active = ranked(EVENTS.filter(addedTo), addedTo);
  const [opened, growing] = [active.filter(isNew), active.filter((event) => !isNew(event))];
  const groups = inOrder(TOP_GROUPS);
  const repeats = !active.length && STORIES.some(isFresh) ? ` Only copies or stories of no event came ${view.freshWords}.` : "";
  return [
    view.narrowed ? `${counted(sizeOf({ points: allPoints }), ...STORY)} in this period.${repeats}` : repeats,
    element(
      "div",
      { className: "columns" },
      section("new", "New", `${counted(opened.length, "event")} ${view.freshWords}`, groupList("new", opened, 6, view.recentRange)),
      section("growing", "Growing", counted(growing.length, "earlier event"), groupList("growing", growing, 6, view.recentRange)),
    ),
    section("all", STORYLINES.length ? "Storylines" : "Events", groups.length.toLocaleString("en"), groupList("all", groups, 25)),
  ];
}

function search() {
  const label = view.words.join(" ").replace(/^cluster (?=\d+$)/, "event ");
  const numbered = [...STORYLINES, ...EVENTS].filter((group) => group.label === label || (!group.parent && `storyline ${group.storyline}` === label));
  if (!numbered.length && /^(event|storyline) \d+$/.test(label) && !STORIES.some(isFound)) return [`This page has no ${label}.`];
  const stories = numbered.length ? [] : STORIES.filter((story) => inPeriod(story.moment) && isFound(story)).sort(latestFirst);
  const hits = Map.groupBy(originals(stories), (story) => story.event);
  const isNamed = (group) => fitsSearch((group.text ??= folded(`${group.name} ${group.headline ?? ""} ${group.first.headline}`)));
  const fitting = [...STORYLINES, ...EVENTS].filter((group) => (hits.has(group) || isNamed(group)) && isInPeriod(group));
  const groups = numbered.length ? numbered : ranked(fitting, (group) => (isNamed(group) ? sizeOf(group) : hits.get(group).length));
  const found = section("found", STORYLINES.length ? "Storylines and events" : "Events", groups.length.toLocaleString("en"), groupList("found", groups, 8));
  if (numbered.length) return [`Showing ${label}.`, found];
  const list = stories.length ? paged(stories, 20, (story) => storyItem(story, story.event && linkTo(story.event))) : hint("None.");
  return [`Found ${counted(stories.length, ...STORY)}, by their headlines, openings, outlets and ids.`, found, section("stories", "Stories", stories.length.toLocaleString("en"), list)];
}

const allPoints = pointsOf(originals(STORIES), DATA.earlier);
choice("order", "Order", [["largest", "Largest"], ["latest", "Latest"]]);
start({ nouns: STORY, points: () => allPoints, browse, search }, { order: "largest" });
