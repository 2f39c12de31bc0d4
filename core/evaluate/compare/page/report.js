"use strict";

// Text from the report only ever enters the page as text nodes.
const report = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function formatFigure(value) {
  const magnitude = Math.abs(value);
  const digits = magnitude >= 100 ? 0 : magnitude >= 10 ? 1 : 2;
  return value.toLocaleString("en-US", { maximumFractionDigits: digits });
}

function showFigures() {
  const row = (...cells) => byId("figures").append(element("tr", {}, ...cells));
  const cell = (text, className = "") => element("td", { className }, text);
  row(...["", "", ...report.columns.map((column) => column.title)].map((text) => element("th", {}, text)));
  row(cell("against the interpreter"), cell(""), ...report.columns.map(({ verdict }) => cell(verdict, verdict)));

  for (const provenance of ["modelled", "static", "counted", "timed"]) {
    const figures = report.columns.map((column) => column.figures.filter((f) => f.provenance === provenance));
    for (const name of new Set(figures.flat().map((figure) => figure.name))) {
      const found = figures.map((list) => list.find((figure) => figure.name === name));
      row(cell(name), cell(provenance), ...found.map((figure) => cell(figure ? formatFigure(figure.value) : "–")));
    }
  }
}

function showInstructionMix() {
  const kinds = [...new Set(report.columns.flatMap((column) => Object.keys(column.instruction_mix)))];
  const painted = (node, kind) => {
    // The golden angle keeps neighbouring hues apart.
    node.style.background = `hsl(${(210 + kinds.indexOf(kind) * 137.5) % 360} 60% 55%)`;
    return node;
  };
  for (const column of report.columns) {
    const counts = Object.entries(column.instruction_mix).sort((a, b) => b[1] - a[1]);
    const total = counts.reduce((sum, [, count]) => sum + count, 0);
    if (total === 0) continue;
    const bar = element("div", { className: "bar" });
    const legend = element("div", { className: "legend" });
    for (const [kind, count] of counts) {
      const segment = painted(element("div", { title: `${kind}: ${formatFigure(count)}` }), kind);
      segment.style.flexGrow = count;
      bar.append(segment);
      const swatch = painted(element("span", { className: "swatch" }), kind);
      legend.append(element("span", {}, swatch, `${kind} ${formatFigure((100 * count) / total)}%`));
    }
    byId("mix").append(element("div", {}, `${column.title}: ${formatFigure(total)}, counted`), bar, legend);
  }
}

function describeOutcome(column) {
  if (column.verdict === "failed") return `${column.title} failed: ${column.problem}`;
  if (column.verdict === "not run") return `${column.title} did not run: ${column.problem}`;
  let text = `${column.title} ran on ${column.device}`;
  if (column.programs_run < column.programs) {
    const [sample, all] = [column.programs_run, column.programs].map(formatFigure);
    text += `, sampled: the counts cover the first ${sample} of ${all} programs`;
  }
  return column.problem ? `${text}; ${column.problem}` : text;
}

function showFindings() {
  const merged = new Map();
  for (const column of report.columns) {
    for (const finding of column.findings) {
      const key = JSON.stringify(finding);
      if (!merged.has(key)) merged.set(key, { ...finding, titles: new Set() });
      merged.get(key).titles.add(column.title);
    }
  }
  for (const { file, line, text, titles } of [...merged.values()].sort((a, b) => a.line - b.line)) {
    const link = () => element("a", { href: "#code", onclick: () => chooseLine(line) }, `line ${line}`);
    const place = file === report.source ? link() : `${file}:${line}`;
    const where = element("span", { className: "muted" }, ` (${[...titles].join("; ")})`);
    byId("findings").append(element("li", {}, place, `: ${text}`, where));
  }
  const hasOnlyFailures = report.columns.every((column) => column.verdict === "failed");
  if (merged.size === 0) byId("findings").append(element("li", {}, hasOnlyFailures ? "Unknown." : "None."));
}

let chosenLine = 0;

/** Marks a source line in both panes, and scrolls to it in those not `clicked`. */
function chooseLine(line, clicked) {
  chosenLine = line;
  for (const pane of [byId("source"), byId("listing")]) {
    for (const row of pane.children) row.classList.toggle("chosen", Number(row.dataset.line) === line);
    const first = pane.querySelector(".chosen");
    if (first && pane !== clicked) pane.scrollTop = first.offsetTop - pane.clientHeight / 3;
  }
}

function fillPane(pane, lines) {
  pane.replaceChildren();
  for (const [line, text] of lines) {
    const row = element("div", {}, text);
    if (line) {
      row.dataset.line = line;
      row.onclick = () => chooseLine(line, pane);
    }
    pane.append(row);
  }
}

function showTabs(container, items, getLabel, show) {
  const buttons = items.map((item) => element("button", { onclick: () => choose(item) }, getLabel(item)));
  function choose(chosen) {
    items.forEach((item, index) => buttons[index].setAttribute("aria-pressed", item === chosen));
    show(chosen);
  }
  container.replaceChildren(...buttons);
  if (items.length > 0) choose(items[0]);
}

/** The first warp, lane and register that hold each element below `count`. */
function findOwners(layout, count) {
  const span = (bases) => bases.reduce((all, basis) => all.concat(all.map((index) => index ^ basis)), [0]);
  const [warps, lanes, registers] = [layout.warp, layout.lane, layout.register].map(span);
  const owners = new Array(count);
  warps.forEach((ofWarp, warp) =>
    lanes.forEach((ofLane, lane) =>
      registers.forEach((ofRegister, register) => {
        const index = ofWarp ^ ofLane ^ ofRegister;
        if (index < count) owners[index] ??= { warp, lane, register };
      })));
  return owners;
}

function drawLayout(layout) {
  const mostCells = 128;
  const width = layout.shape.at(-1);
  const height = layout.shape.reduce((a, b) => a * b) / width;
  const [columns, rows] = [Math.min(width, mostCells), Math.min(height, mostCells)];
  const size = Math.max(columns, rows) <= 32 ? 20 : Math.max(columns, rows) <= 64 ? 10 : 5;
  const owners = findOwners(layout, rows * width);

  const canvas = element("canvas", { width: columns * size, height: rows * size });
  const pen = Object.assign(canvas.getContext("2d"), { textAlign: "center", textBaseline: "middle" });
  pen.font = `${size * 0.6}px sans-serif`;
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      const { warp, lane } = owners[row * width + column];
      pen.fillStyle = `hsl(${(210 + warp * 137.5) % 360} 65% ${86 - ((lane * 5 + (lane >> 3)) % 8) * 5}%)`;
      pen.fillRect(column * size, row * size, size, size);
      pen.fillStyle = "black";
      if (size >= 10) pen.fillText(lane, (column + 0.5) * size, (row + 0.55) * size);
    }
  }
  canvas.onmousemove = (event) => {
    const scale = canvas.width / canvas.clientWidth / size;
    const [row, column] = [event.offsetY, event.offsetX].map((pixels) => Math.floor(pixels * scale));
    const owner = owners[row * width + column];
    if (owner) canvas.title = `[${row}, ${column}]: warp ${owner.warp}, lane ${owner.lane}, register ${owner.register}`;
  };

  const cut = columns < width || rows < height ? `, first ${rows} × ${columns} shown` : "";
  const caption = `${layout.shape.join(" × ")}${layout.line ? `, line ${layout.line}` : ""}${cut}: ${layout.name}`;
  return element("figure", {}, element("figcaption", {}, caption), canvas);
}

function showColumnCode(column) {
  const listings = column.listings.filter((listing) => listing.lines.length > 0);
  showTabs(byId("stage-tabs"), listings, (listing) => listing.stage, (listing) => {
    fillPane(byId("listing"), listing.lines);
    chooseLine(chosenLine, byId("source"));
  });
  const layouts = listings.flatMap((listing) => listing.layouts).sort((a, b) => b.shape.length - a.shape.length);
  byId("layouts").replaceChildren(...layouts.map(drawLayout));
  byId("layout-section").hidden = layouts.length === 0;
}

document.title = `${report.kernel}: Tilewright comparison`;
byId("kernel").append(report.kernel);
byId("source-path").append(report.source);
showFigures();
showInstructionMix();
byId("outcomes").append(...report.columns.map((column) => element("li", {}, describeOutcome(column))));
showFindings();
fillPane(byId("source"), report.source_text.trimEnd().split(/\r\n?|\n/).map((text, index) => [index + 1, text]));
byId("layout-section").hidden = true;
showTabs(byId("column-tabs"), report.columns.filter((column) => column.listings), (c) => c.title, showColumnCode);
