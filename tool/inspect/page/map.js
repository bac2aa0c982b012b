// The frame as a map: a row for each state and one for after the end, with the bytes across.

const ROW_HEIGHT = 24, GUTTER = 212, PIXELS_PER_WEIGHT = 13;

// Each stretch between two edges of fields is as wide as the logarithm of its bytes, so that an int
// can be seen beside a buffer.
function scaleOf(coroutine) {
  const edges = [...new Set(coroutine.all.flatMap(field => [field.offset, field.offset + field.size])
    .concat(coroutine.frame_size))].sort((a, b) => a - b);
  const gaps = new Set(coroutine.padding.map(gap => gap.offset));
  const weights = new Map([[0, 0]]);
  let total = 0;
  for (let i = 1; i < edges.length; i++) {
    total += Math.log2(1 + edges[i] - edges[i - 1]) * (gaps.has(edges[i - 1]) ? 0.5 : 1);
    weights.set(edges[i], total);
  }
  const at = offset => 100 * weights.get(offset) / total;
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
  const room = 2.6 * 100 / scale.total, size = scale.edges.at(-1);
  let last = -Infinity;
  const ticks = scale.edges.filter(offset => {
    const fits = scale.at(offset) - last >= room && 100 - scale.at(offset) >= 1.6 * room;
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
     style: `${scale.across(field)}; top: ${first * ROW_HEIGHT + 1}px;
             height: ${(last - first + 1) * ROW_HEIGHT - 1}px`,
     onclick: () => select({type: "field", index})},
    html("span", {}, field.name === "caw_state" ? "state" : field.name.replace(/^caw_/, ""), " ",
         html("small", {}, field.size)))}));
}

function drawMap(coroutine) {
  const box = byId("map"), scale = scaleOf(coroutine), band = html("div", {class: "band"});
  const rows = coroutine.states.map(state => html("div",
    {class: "row", onclick: () => select({type: "state", index: state.id})},
    badge(state), html("b", {}, state.label)));
  const blocks = coroutine.all.flatMap((field, index) => drawBlocks(field, index, scale));
  const gaps = coroutine.padding.map(gap => html("div",
    {class: "gap", style: scale.across(gap), title: `${counted(gap.size, "byte")} of padding`}));
  box.replaceChildren(html("div",
    {class: "chart", role: "none", style: `min-width: ${GUTTER + scale.total * PIXELS_PER_WEIGHT}px`},
    drawRuler(scale),
    html("div", {class: "rows", "aria-hidden": true}, rows, html("div", {class: "row end"}, "done")),
    html("div", {class: "bytes", role: "none"}, gaps, blocks.map(block => block.element), band)));
  return view => {
    rows.forEach((row, id) => row.classList.toggle("lit", view.states.has(id)));
    for (const {field, first, last, element} of blocks) {
      const isInState = !view.state || (first <= view.index && view.index <= last);
      element.classList.toggle("lit", view.fields.has(field) && isInState);
      choose(box, element, view.field === field);
    }
    band.hidden = !view.state;
    band.style.top = `${view.index * ROW_HEIGHT}px`;
    return () => {
      const row = rows.find((_, id) => view.states.has(id));
      const lit = blocks.find(block => block.element.classList.contains("lit"))?.element;
      if (lit) revealAcross(box, lit, GUTTER);
      if (view.field?.kind !== "header") reveal(box, row);
    };
  };
}

