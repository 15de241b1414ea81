const TERM_KINDS = {
  score: "The terms under a story are those that added most to its score.",
  shared: "This system does not explain its scores. The terms under a story are the heaviest that it shares with the training stories.",
  key: "The terms under a story are its heaviest.",
};
const currentGroup = () => DATA.groups[byId("condition").value];
const currentEntry = () => currentGroup().entries[byId("system").value];

// Keep the choice that has the same label, if there still is one.
function fill(select, options, preferred = select.selectedOptions[0]?.label) {
  select.replaceChildren(...options.map(([value, label]) => element("option", { value, label }, shorten(label, 70))));
  select.selectedIndex = Math.max(0, options.findIndex(([, label]) => label === preferred));
}

function figureCell(cell) {
  if (cell.interval === undefined) return { content: cell.text, value: cell.value };
  const figure = element(cell.bold ? "b" : "span", {}, cell.text);
  return { content: [figure, element("sup", {}, cell.marks), element("small", {}, cell.interval)], value: cell.value };
}

function showCondition(system) {
  const group = currentGroup();
  fill(byId("system"), group.entries.map((entry, at) => [at, entry.system]), system);
  drawDet(group);
  drawSources(group);
  const header = ["system", "against", "measure", "difference", "p (Holm)", "W / T / L"];
  const tests = group.tests.map(([own, other, measure, difference, interval, ...rest]) => ({
    cells: [own, other, measure, { content: [difference, element("br", {}), element("small", {}, interval)], value: difference }, ...rest],
  }));
  byId("tests").replaceChildren(tests.length ? sortableTable(header, tests, 3) : hint("Tests need a baseline in the experiment, and two or more topics."));
  showSystem();
}

function showSystem() {
  const [group, entry] = [currentGroup(), currentEntry()];
  results.lines.forEach((line, at) => {
    const row = DATA.table.rows[at];
    line.classList.toggle("selected", DATA.groups[row.group] === group && row.system === entry.system);
  });
  const rivals = group.entries.map((other, at) => [at, other.system]).filter(([, name]) => name !== entry.system);
  fill(byId("rival"), [...rivals, [-1, "nothing"]], DATA.baselines.find((name) => name !== entry.system));
  fill(byId("topic"), group.worstFirst.filter((at) => at in entry.topics).map((at) => [at, group.topics[at]]));
  byId("parameters").textContent = entry.parameters;
  showDifferences();
  showTopic();
  drawDistributions(entry);
  drawTuning(entry);
  if (entry.clusters) showClusters(group, entry);
}

function showDifferences() {
  drawDifferences(currentGroup(), currentEntry(), currentGroup().entries[byId("rival").value], openTopic);
}

function openTopic(at) {
  byId("topic").value = at;
  showTopic();
  byId("topics").scrollIntoView();
}

function showTopic() {
  const [group, entry, at] = [currentGroup(), currentEntry(), byId("topic").value];
  const view = entry.topics[at];
  if (!view) {
    for (const id of ["topic-stories", "topic-summary", "topic-note"]) byId(id).replaceChildren();
    return nothing(byId("topic-chart"), "This topic's view was left out to keep the page small.");
  }
  byId("topic-summary").textContent =
    `${DATA.measure} ${entry.byTopic[at] ?? "undefined"}. Its own decisions miss ${view.counts[0]} of ` +
    `${counted(group.targets[at], "target")}, with ${counted(view.counts[1], "false alarm")}.`;
  byId("topic-note").textContent = `Up to 60 targets are drawn, with the 60 highest other scores. ${TERM_KINDS[entry.termKind] ?? ""}`;
  drawTopic(group, view);
  const card = (story) => {
    const [id, moment, source, title, text] = DATA.stories[group.stream][story.row];
    const score = story.score === undefined ? "" : `${scoreName.toLowerCase()} ${story.score}`;
    const own = storyCard([when(moment, group.dated), source, score, id], title, text, story.terms);
    return story.paired == null ? own : element("div", { className: "pair" }, card({ row: story.paired }), own);
  };
  const lists = [["Training stories", view.seeds], ["Worst misses", view.misses], ["Worst false alarms", view.falseAlarms]];
  byId("topic-stories").replaceChildren(
    ...lists
      .slice(view.seeds.length ? 0 : 1)
      .map(([name, stories]) => element("div", {}, element("h3", {}, name), stories.length ? stories.map(card) : hint("None."))),
  );
}

function showClusters(group, entry) {
  byId("cluster-summary").textContent =
    `The ${entry.clusters.length} largest of ${counted(entry.clusterCount, "cluster")}, by their first story. ` +
    `${counted(entry.splitCount, "topic is", "topics are")} split, and ${counted(entry.mergedCount, "cluster holds", "clusters hold")} several topics; the worst are listed.`;
  const lanes = entry.clusters
    .map((cluster) => {
      const [id, , , title, text] = DATA.stories[group.stream][cluster.typical];
      return { ...cluster, label: cluster.terms.slice(0, 4).join(", "), hover: `Cluster ${cluster.name}: ${title || text || id}` };
    })
    .sort((a, b) => a.when[0] - b.when[0]);
  drawTimeline(byId("cluster-chart"), lanes, group.dated, DATA.colours);
  const split = entry.split.map(([topic, sizes]) => ({
    cells: [topic, sizes.slice(0, 4).join(" + ") + (sizes.length > 4 ? " + …" : ""), sizes.length],
    onClick: () => openTopic(group.topics.indexOf(topic)),
  }));
  const merged = entry.merged.map(([name, count, topics]) => ({
    cells: [name, topics.map(([topic, size]) => `${topic} (${size})`).join(", ") + (count > topics.length ? ", …" : ""), count],
  }));
  byId("split").replaceChildren(split.length ? sortableTable(["topic", "stories in each", "clusters"], split, 2) : hint("None."));
  byId("merged").replaceChildren(merged.length ? sortableTable(["cluster", "holds", "topics"], merged, 2) : hint("None."));
}

const results = sortableTable(
  DATA.table.header,
  DATA.table.rows.map((row) => ({
    cells: row.cells.map(figureCell),
    onClick: row.group < DATA.groups.length ? () => ((byId("condition").value = row.group), showCondition(row.system)) : null,
  })),
  DATA.table.words,
);
byId("results-table").append(results);
byId("left-out").append(...DATA.leftOut.map((line) => element("li", {}, line)));
fill(byId("condition"), DATA.groups.map((group, at) => [at, group.label]));
byId("condition").onchange = () => showCondition();
byId("system").onchange = showSystem;
byId("rival").onchange = showDifferences;
byId("topic").onchange = showTopic;
showCondition(DATA.systems.find((system) => !DATA.baselines.includes(system)));
