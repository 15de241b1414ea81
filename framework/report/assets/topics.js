// The page of `track`. A trial is a story with its score for a topic, and the last strictness that keeps it.
const MATCH = ["match", "matches"];
const TOPICS = DATA.topics.map((given) => {
  const topic = { ...given };
  const trials = (listed) => listed.map(([at, score, level, terms]) => ({ topic, story: STORIES[at], score, level, terms }));
  return Object.assign(topic, { matches: trials(given.matches), nearMisses: trials(given.nearMisses) });
});

const level = () => Math.max(0, DATA.levels.indexOf(Number(byId("strictness")?.value)));
const isKept = (trial) => trial.level >= level();
const isShown = (trial) => inPeriod(trial.story.moment);
const keptOf = (topic) => topic.matches.filter(isKept);
const topicPoints = (topic) => pointsOf(keptOf(topic).map((trial) => trial.story), topic.earlier[level()]);
const freshOf = (topic) => keptOf(topic).filter((trial) => isFresh(trial.story));
const bestFirst = (a, b) => b.score - a.score;
const inOrder = (trials) => trials.toSorted(byId("order").value === "best" ? bestFirst : (a, b) => latestFirst(a.story, b.story));

function trialItem({ topic, story, score, terms }, ...facts) {
  const isSure = topic.keywords.length > 0 && DATA.sureAbove !== null && score > DATA.sureAbove;
  return storyItem(story, ...facts, isSure ? "sure hit" : `score ${score}`, !isSure && terms);
}

const trialList = (trials, size, facts = () => []) => (trials.length ? paged(trials, size, (trial) => trialItem(trial, ...facts(trial))) : hint("None."));
const topicBadge = (trial) => [element("span", { className: "badge" }, trial.topic.name)];

function definition(topic, key) {
  const examples = topic.examples.length + topic.moreExamples;
  return [
    topic.keywords.map((words) => element("p", {}, element("b", {}, "Keywords: "), element("code", {}, words))),
    topic.replaced.length > 0 && hint(`Earlier matches came from the keywords: ${topic.replaced.join("; ")}`),
    examples > 0 && opener(`${key}-examples`, counted(examples, "example story", "example stories"), () => topic.examples.map((card) => storyItem(storyOf(card))), "aside"),
    topic.awaited.length > 0 && hint(`Waiting for the stories ${topic.awaited.join(", ")}.`),
    topic.rejected > 0 && hint(`${counted(topic.rejected, "story was", "stories were")} rejected, and left out here.`),
  ];
}

function strictnessTable(topic) {
  const row = (name, values) =>
    element("tr", {}, element("th", { scope: "row" }, name), values.map((value, at) => element("td", { className: `number ${at === level() ? "selected" : ""}` }, value)));
  const rows = [
    row("Strictness", DATA.levels),
    row("Score over", DATA.thresholds.map((threshold) => Number(threshold.toPrecision(2)))),
    row("Keeps", topic.sizes.map((size) => size.toLocaleString("en"))),
  ];
  return [element("table", { className: "strictness" }, rows), topic.keywords.length > 0 && hint("A story whose headline fits the keywords is a sure hit, and is always kept.")];
}

function topicBody(topic, key) {
  const [points, matches] = [topicPoints(topic), keptOf(topic).filter(isShown)];
  const dropped = topic.matches.filter((trial) => !isKept(trial) && isShown(trial)).sort(bestFirst);
  const nearMisses = topic.nearMisses.filter(isShown).sort(bestFirst);
  const unlisted = total(within(points)) - matches.length;
  return [
    definition(topic, key),
    DATA.thresholds && strictnessTable(topic),
    volumeChart(points, rangeOf(points), MATCH),
    outletLine(topic),
    topic.first && [element("h3", {}, "First match"), storyItem(storyOf(topic.first))],
    dropped.length > 0 && opener(`${key}-dropped`, `${counted(dropped.length, ...MATCH)} that this strictness drops`, () => trialList(dropped, 10), "aside"),
    nearMisses.length > 0 && opener(`${key}-near`, counted(nearMisses.length, "near miss", "near misses"), () => trialList(nearMisses, 10), "aside"),
    element("h3", {}, `Matches${view.narrowed ? " in this period" : ""}, the ${byId("order").value} first`),
    trialList(inOrder(matches), 10),
    unlisted > 0 && hint(`${counted(unlisted, "match is", "matches are")} too early to be listed.`),
  ];
}

function topicList(place, topics, size, range = view.range) {
  const show = (topic, key) => {
    const [points, added] = [within(topicPoints(topic)), view.narrowed ? 0 : freshOf(topic).length];
    const facts = [
      added > 0 && element("span", { className: "badge" }, `+${added}`),
      topic.retired && "retired",
      points.length ? spanOf(...rangeOf(points).map((moment, isEnd) => moment - isEnd)) : "no match",
      topic.outletCount > 1 && counted(topic.outletCount, "outlet"),
    ];
    return opener(key, groupSummary(topic.name, facts, points, range), () => topicBody(topic, key));
  };
  return topics.length ? paged(topics, size, show, (topic) => `${place}-t${topic.key}`) : hint("None.");
}

function browse() {
  const fresh = new Map(TOPICS.map((topic) => [topic, freshOf(topic)]));
  const growing = TOPICS.filter((topic) => fresh.get(topic).length).sort((a, b) => fresh.get(b).length - fresh.get(a).length);
  const matches = inOrder([...fresh.values()].flat());
  return [
    view.narrowed || level() ? `${counted(total(within(TOPICS.flatMap(topicPoints))), ...MATCH)} with these choices.` : "",
    element(
      "div",
      { className: "columns" },
      section("new", "New", `${counted(matches.length, ...MATCH)} ${view.freshWords}`, trialList(matches, 3, topicBadge)),
      section("growing", "Growing", counted(growing.length, "topic"), topicList("growing", growing, 6, view.recentRange)),
    ),
    section("all", "Topics", TOPICS.length.toLocaleString("en"), topicList("all", TOPICS, 25)),
  ];
}

function search() {
  const topics = TOPICS.filter((topic) => fitsSearch(folded([topic.name, ...topic.keywords].join(" "))));
  const found = (trialsOf) => inOrder(TOPICS.flatMap(trialsOf).filter((trial) => isShown(trial) && isFound(trial.story)));
  const [matches, others] = [found(keptOf), found((topic) => [...topic.matches.filter((trial) => !isKept(trial)), ...topic.nearMisses])];
  return [
    `Found ${counted(matches.length, ...MATCH)}, by their headlines, openings, outlets and ids.`,
    section("found", "Topics", topics.length.toLocaleString("en"), topicList("found", topics, 8)),
    section("stories", "Matches", matches.length.toLocaleString("en"), trialList(matches, 20, topicBadge)),
    section("near", "Near misses", others.length.toLocaleString("en"), trialList(others, 5, topicBadge)),
  ];
}

choice("order", "Order", [["latest", "Latest"], ["best", "Best"]]);
if (DATA.thresholds) choice("strictness", "Strictness", DATA.levels.map((each) => [each, each]));
start({ nouns: MATCH, points: () => TOPICS.flatMap(topicPoints), browse, search }, { order: "latest", strictness: String(DATA.strictness) });
