const TERM_KINDS = {
  score: "The terms under a story are those that added most to its score.",
  shared: "This system does not explain its scores. The terms under a story are the heaviest that it shares with the training stories.",
  key: "The terms under a story are its heaviest.",
};
const currentGroup = () => DATA.groups[byId("condition").value];
const currentEntry = () => currentGroup().entries[byId("system").value];

// A list's choice stands in the address by its name, and is kept for as long as the list has it.
function fill(id, options, preferred) {
  const select = byId(id);
  select.replaceChildren(...options.map(([value, name, label = name]) => Object.assign(element("option", { value }, label), { name })));
  const positions = [chosen(id), preferred].map((wanted) => options.findIndex(([, name]) => name === wanted));
  select.selectedIndex = positions.find((at) => at >= 0) ?? 0;
}

function figureCell(cell) {
  if (cell.interval === undefined) return { content: cell.text, value: cell.value };
  const figure = element(cell.bold ? "b" : "span", {}, cell.text);
  return { content: [figure, element("sup", {}, cell.marks), element("small", {}, cell.interval)], value: cell.value };
}

function showCondition() {
  fill("condition", DATA.groups.map((group, at) => [at, group.label]));
  const group = currentGroup();
  fill("system", group.entries.map((entry, at) => [at, entry.system]), DATA.systems.find((system) => !DATA.baselines.includes(system)));
  drawDet(group);
  drawSources(group);
  const header = ["system", "against", "measure", "difference", "p (Holm)", "W / T / L"];
  const tests = group.tests.map(([own, other, measure, difference, interval, ...rest]) => ({
    cells: [own, other, measure, { content: [difference, element("br", {}), element("small", {}, interval)], value: difference }, ...rest],
  }));
  byId("tests").replaceChildren(tests.length ? sortableTable("tests", header, tests, 3) : hint("Tests need a baseline in the experiment, and two or more topics."));
  showSystem();
}

function showSystem() {
  const [group, entry] = [currentGroup(), currentEntry()];
  results.lines.forEach((line, at) => {
    const row = DATA.table.rows[at];
    line.classList.toggle("selected", DATA.groups[row.group] === group && row.system === entry.system);
  });
  const rivals = group.entries.map((other, at) => [at, other.system]).filter(([, name]) => name !== entry.system);
  fill("rival", [...rivals, [-1, "nothing"]], DATA.baselines.find((name) => name !== entry.system));
  byId("parameters").textContent = entry.parameters;
  showDifferences();
  showTopic();
  drawDistributions(entry);
  drawTuning(entry);
  if (entry.clusters) showClusters(group, entry);
}

function showDifferences() {
  drawDifferences(currentGroup(), currentEntry(), currentGroup().entries[byId("rival").value], (at) => openTopic(currentGroup().topics[at]));
}

function openTopic(topic) {
  remember({ topic });
  showTopic();
  byId("topics").scrollIntoView();
  byId("topic").focus({ preventScroll: true });
}

function card(story) {
  const [id, moment, source, title, text] = DATA.stories[currentGroup().stream][story.row];
  const score = story.score === undefined ? "" : `${scoreName.toLowerCase()} ${story.score}`;
  const placing = story.cluster === undefined ? [] : [story.cluster < 0 ? "no cluster" : `cluster ${story.cluster}`, story.topic === null ? "on no topic" : `true topic: ${story.topic}`];
  const own = storyCard([when(moment, currentGroup().dated), source, score, ...placing, id], title, text, story.terms);
  return story.paired == null ? own : element("div", { className: "pair" }, card({ row: story.paired }), own);
}

function showTopic() {
  const [group, entry] = [currentGroup(), currentEntry()];
  const badness = (at) => (entry.byTopic[at] === null ? -Number.MAX_VALUE : entry.byTopic[at] * (DATA.lowerIsBetter ? 1 : -1));
  const worstFirst = [...group.topics.keys()].sort((a, b) => badness(b) - badness(a));
  fill("topic", worstFirst.map((at) => [at, group.topics[at], `${entry.byTopic[at]?.toFixed(3) ?? "n/a"} · ${shorten(group.topics[at], 200)}`]));
  const at = byId("topic").value;
  const view = entry.topics[at];
  if (!view) {
    for (const id of ["topic-stories", "topic-summary", "topic-note"]) byId(id).replaceChildren();
    return nothing(byId("topic-chart"), "This topic's view was left out to keep the page small.");
  }
  byId("topic-summary").textContent =
    `${DATA.measure} ${entry.byTopic[at] ?? "undefined"}. Its own decisions miss ${view.counts[0]} of ` +
    `${counted(group.targets[at], "target")}, with ${counted(view.counts[1], "false alarm")}.`;
  const others = entry.clusters ? "the 60 least novel false alarms. The worst mistakes are the least novel, which the detector was surest of" : "the 60 highest other scores";
  byId("topic-note").textContent = `Up to 60 targets are drawn, with ${others}. ${TERM_KINDS[entry.termKind] ?? ""}`;
  drawTopic(group, view);
  const lists = [["Training stories", view.seeds], ["Worst misses", view.misses], ["Worst false alarms", view.falseAlarms]];
  byId("topic-stories").replaceChildren(
    ...lists
      .slice(view.seeds.length ? 0 : 1)
      .map(([name, stories]) => element("div", {}, element("h3", {}, name), stories.length ? stories.map(card) : hint("None."))),
  );
}

function showClusters(group, entry) {
  const moments = entry.clusters.flatMap((cluster) => cluster.when);
  const range = [Math.min(...moments), Math.max(...moments)];
  byId("cluster-summary").textContent =
    `The ${entry.clusters.length} largest of ${counted(entry.clusterCount, "cluster")}, by their first story` +
    (moments.length ? `, from ${when(range[0], group.dated)} to ${when(range[1], group.dated)}. ` : ". ") +
    `${counted(entry.splitCount, "topic is", "topics are")} split, and ${counted(entry.mergedCount, "cluster holds", "clusters hold")} several topics; the worst are listed.`;
  const opening = (cluster) => () => (remember({ cluster: cluster.name }), showCluster(), byId("cluster").focus());
  const lanes = entry.clusters.toSorted((a, b) => a.when[0] - b.when[0]).map((cluster) => ({
    cells: [`${cluster.name}: ${cluster.terms.slice(0, 4).join(", ")}`, { content: lane(cluster.when, range), value: cluster.when[0] }, cluster.size],
    onClick: opening(cluster),
  }));
  const split = entry.split.map(([topic, sizes]) => ({
    cells: [topic, sizes.slice(0, 4).join(" + ") + (sizes.length > 4 ? " + …" : ""), sizes.length],
    onClick: () => openTopic(topic),
  }));
  const merged = entry.merged.map((cluster) => ({
    cells: [cluster.name, sizedTopics(cluster.parts.slice(0, 4)) + (cluster.parts.length > 4 ? ", …" : ""), cluster.parts.length],
    onClick: opening(cluster),
  }));
  const show = (id, header, rows) => byId(id).replaceChildren(rows.length ? sortableTable(id, header, rows, 2) : hint("None."));
  show("cluster-chart", ["cluster", "over time", "stories"], lanes);
  show("split", ["topic", "stories in each", "clusters"], split);
  show("merged", ["cluster", "holds", "topics"], merged);
  showCluster();
}

const sizedTopics = (parts) => parts.map(([topic, size]) => `${topic} (${size})`).join(", ");

function showCluster() {
  const [group, entry, name] = [currentGroup(), currentEntry(), chosen("cluster")];
  const [large, merged] = [entry.clusters, entry.merged].map((clusters) => clusters.find((cluster) => cluster.name === name));
  const parts = Object.groupBy(merged?.parts ?? [], ([, , rows]) => (rows.length ? "shown" : "named"));
  const part = ([topic, size, rows]) => {
    const isScored = group.topics.includes(topic);
    const heading = isScored ? element("button", { onclick: () => openTopic(topic) }, topic) : topic;
    return element("div", {}, element("h4", {}, heading, `: ${counted(size, "story", "stories")}${isScored ? "" : ", not scored"}`), rows.map((row) => card({ row })));
  };
  const contents = [
    element("h3", {}, `Cluster ${name}`),
    large && [hint(`The most typical of its ${counted(large.size, "story", "stories")}:`), card({ row: large.typical })],
    element("div", { className: "columns" }, parts.shown?.map(part)),
    parts.named && hint(`It also holds ${sizedTopics(parts.named)}.`),
  ];
  byId("cluster").replaceChildren(large || merged ? element("div", {}, contents) : "");
}

const results = sortableTable(
  "results",
  DATA.table.header,
  DATA.table.rows.map((row) => ({
    cells: row.cells.map(figureCell),
    onClick: DATA.groups[row.group] && (() => (remember({ condition: DATA.groups[row.group].label, system: row.system }), showCondition())),
  })),
  DATA.table.words,
  DATA.table.words - 1,
);
byId("results-table").append(results);
byId("left-out").append(...DATA.leftOut.map((line) => element("li", {}, line)));
for (const [id, show] of Object.entries({ condition: showCondition, system: showSystem, rival: showDifferences, topic: showTopic })) {
  byId(id).onchange = () => (remember({ [id]: byId(id).selectedOptions[0].name }), show());
}
// A link to a section must not take the choices out of the address.
for (const link of document.querySelectorAll("nav a")) {
  link.onclick = (event) => {
    event.preventDefault();
    const section = Object.assign(byId(link.hash.slice(1)), { tabIndex: -1 });
    section.scrollIntoView();
    section.focus({ preventScroll: true });
  };
}
addEventListener("hashchange", showCondition);
showCondition();
