// The frame as a map: a row for each state and one for after the end, with the bytes across.

// In pixels. A frame with few states has tall rows, with each field's size below its name.
const TALL_ROW = 38, SHORT_ROW = 24, MOST_TALL_ROWS = 7;
const LETTER = 6.7, PER_DOUBLING = 4, DIGIT = 6.5, TICK_GAP = 8;

const labelOf = field => field.name.replace(/^caw_+/, "");

// Each stretch between two edges of fields is as wide as the logarithm of its bytes, so that an int
// can be seen beside a buffer, and is then widened until the names fit.
function scaleOf(coroutine) {
  const edges = [...new Set(coroutine.all.flatMap(field => [field.offset, field.offset + field.size])
    .concat(coroutine.frame_size))].sort((a, b) => a - b);
  const indexOf = new Map(edges.map((offset, index) => [offset, index]));
  const widths = edges.slice(1).map((end, i) => PER_DOUBLING * Math.log2(1 + end - edges[i]));
  for (const field of [...coroutine.all].sort((a, b) => a.size - b.size)) {
    const first = indexOf.get(field.offset), end = indexOf.get(field.offset + field.size);
    const has = widths.slice(first, end).reduce((sum, width) => sum + width, 0);
    const needs = LETTER * Math.min(Math.max(labelOf(field).length, 3), 14) + 11;
    for (let i = first; i < end && has < needs; i++) widths[i] *= needs / has;
  }
  const lefts = [0];
  for (const width of widths) lefts.push(lefts.at(-1) + width);
  const total = lefts.at(-1), at = offset => 100 * lefts[indexOf.get(offset)] / total;
  const across = ({offset, size}) => `left: ${at(offset)}%; width: ${at(offset + size) - at(offset)}%`;
  return {edges, total, at, across};
}

// [first, last] for each run of consecutive numbers.
function runsOf(numbers) {
  const runs = [];
  for (const number of numbers)
    if (runs.at(-1)?.[1] === number - 1) runs.at(-1)[1] = number;
    else runs.push([number, number]);
  return runs;
}

function drawRuler(scale) {
  const size = scale.edges.at(-1), room = (DIGIT * String(size).length + TICK_GAP) * 100 / scale.total;
  let last = -Infinity;
  const ticks = scale.edges.filter(offset => {
    const fits = scale.at(offset) - last >= room && 100 - scale.at(offset) >= 2 * room;
    if (fits) last = scale.at(offset);
    return fits || offset === size;
  });
  return html("div", {class: "ruler", "aria-hidden": true}, html("div", {},
    ticks.map(offset => html("span", {style: `left: ${scale.at(offset)}%`}, offset))));
}

function drawBlocks(field, index, scale) {
  return runsOf(field.rows).map(([first, last], run) => ({field, first, last, element: html("div",
    {class: `block ${field.kind}`, id: `field-${index}-${run}`, "data-field": field.name,
     ...run ? {"aria-hidden": true} : {role: "option"},
     title: `${field.name}: ${field.type}, ${counted(field.size, "byte")} at ${field.offset}`,
     style: `${scale.across(field)}; --first: ${first}; --rows: ${last - first + 1}`,
     onclick: () => select({type: "field", index})},
    html("span", {}, labelOf(field), " ", html("small", {}, field.size)))}));
}

function drawMap(coroutine) {
  const box = byId("map"), scale = scaleOf(coroutine), band = html("div", {class: "band"});
  const rows = coroutine.states.map(state => html("div",
    {class: "row", onclick: () => select({type: "state", index: state.id})},
    badge(state), html("b", {}, state.label)));
  const blocks = coroutine.all.flatMap((field, index) => drawBlocks(field, index, scale));
  const gaps = coroutine.padding.map(gap => html("div",
    {class: "gap", style: scale.across(gap), title: `${counted(gap.size, "byte")} of padding`}));
  const isTall = rows.length < MOST_TALL_ROWS;
  const letters = coroutine.states.reduce((most, state) => Math.max(most, state.label.length), 0);
  const gutter = Math.round(LETTER * Math.min(letters, 22)) + 56;
  box.replaceChildren(html("div",
    {class: isTall ? "chart tall" : "chart", role: "none",
     style: `min-width: ${gutter + scale.total + 14}px; --gutter: ${gutter}px;
             --row: ${isTall ? TALL_ROW : SHORT_ROW}px`},
    drawRuler(scale),
    html("div", {class: "rows", "aria-hidden": true}, rows, html("div", {class: "row end"}, "done")),
    html("div", {class: "bytes", role: "none"}, band, gaps, blocks.map(block => block.element))));
  return view => {
    rows.forEach((row, id) => row.classList.toggle("lit", view.states.has(id)));
    for (const {field, first, last, element} of blocks) {
      const isInState = !view.state || (first <= view.index && view.index <= last);
      element.classList.toggle("lit", view.fields.has(field) && isInState);
      choose(box, element, view.field === field);
    }
    band.hidden = !view.state;
    band.style.setProperty("--first", view.index ?? 0);
    return () => {
      const row = rows.find((_, id) => view.states.has(id));
      const lit = blocks.find(block => block.element.classList.contains("lit"))?.element;
      if (view.field?.kind !== "header") reveal(box, row);
      if (lit) revealAcross(box, lit, gutter);
    };
  };
}

