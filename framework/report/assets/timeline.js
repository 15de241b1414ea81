function showLane(lane, scroll = true) {
  table.lines.forEach((line, at) => line.classList.toggle("selected", DATA.lanes[at] === lane));
  byId("chosen-name").textContent = lane.label;
  byId("stories").replaceChildren(
    ...lane.stories.map(([id, moment, source, title, text, note]) => storyCard([when(moment, DATA.dated), source, id, note], title, text)),
  );
  if (scroll) byId("chosen").scrollIntoView();
}

const table = sortableTable(DATA.header, DATA.lanes.map((lane) => ({ cells: lane.cells, onClick: () => showLane(lane) })), DATA.words);
const drawn = DATA.lanes.filter((lane) => lane.when.length).sort((a, b) => a.when[0] - b.when[0]);
byId("note").textContent = `${DATA.note} Click a dot or a row to read them.`;
byId("lanes").append(table);
if (drawn.length) {
  drawTimeline(byId("timeline"), drawn, DATA.dated, DATA.colours, (at) => showLane(drawn[at]));
  showLane(DATA.lanes.find((lane) => lane.when.length), false);
}
