// A cell is text, a node, or {content, value}. Columns from `words` on are numbers. A row's `onClick` goes with a
// button in the column `named`. The order is kept in the address under the table's `name`.
function sortableTable(name, header, rows, words, named = 0) {
  const cells = (row) => row.cells.map((cell) => (cell?.content === undefined ? { content: cell, value: cell } : cell));
  const kind = (cell, at) => (at >= words ? "number" : /^\d{4}-\d\d-\d\d$/.test(cell.content) ? "date" : "");
  const made = rows.map((row) => {
    const line = element("tr", { className: row.onClick ? "link" : "", onclick: row.onClick ?? null });
    const content = (cell, at) => (row.onClick && at === named ? element("button", {}, cell.content) : cell.content);
    line.append(...cells(row).map((cell, at) => element("td", { className: kind(cell, at) }, content(cell, at))));
    return { line, values: cells(row).map((cell) => cell.value) };
  });
  const body = element("tbody", {}, made.map((row) => row.line));
  const numeric = (value) => (typeof value === "number" ? value : Number(value));
  const order = (a, b) => {
    const difference = numeric(a) - numeric(b);
    return Number.isNaN(difference) ? String(a).localeCompare(String(b), "en", { numeric: true }) : difference;
  };
  const sort = (column) => {
    const [at, sign] = [Math.abs(column) - 1, Math.sign(column)];
    if (!heads[at]) return;
    heads.forEach((head, other) => (head.ariaSort = other !== at ? "none" : sign > 0 ? "ascending" : "descending"));
    const missing = (row) => row.values[at] === null;
    const sorted = made.toSorted((a, b) => missing(a) - missing(b) || sign * order(a.values[at], b.values[at]));
    body.append(...sorted.map((row) => row.line));
    remember({ [`${name}-order`]: column });
  };
  const heads = header.map((text, at) => {
    const onclick = () => sort(heads[at].ariaSort === "ascending" ? -at - 1 : at + 1);
    return element("th", { className: at < words ? "" : "number", ariaSort: "none", onclick }, element("button", {}, text));
  });
  sort(Number(chosen(`${name}-order`)));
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
