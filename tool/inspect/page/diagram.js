// The state diagram, at the places that Graphviz chose if those fit the pane. A state's node has the state's number.

const LONGEST_LABEL = 26, MARGIN = 6, SMALLEST_SCALE = 0.92;
// In pixels: a pane's border, its padding and a scroll bar.
const PANE_EDGES = 28;

function shortened(label) {
  const letters = [...label];
  return letters.length > LONGEST_LABEL ? letters.slice(0, LONGEST_LABEL - 1).join("") + "\u2026" : label;
}

function drawNode(node, state) {
  const {width, height, centre: [x, y]} = node;
  const transform = `translate(${x - width / 2} ${y - height / 2})`;
  if (!state)
    return svg("g", {class: `node ${node.shape}`, transform, "aria-hidden": true},
      svg("rect", {width, height, rx: height / 2}),
      svg("text", {class: "caption", x: width / 2, y: height / 2}, node.label));
  const allocates = hueOf(state) === "allocates";
  return svg("g", {class: `node state ${hueOf(state)}`, id: `state-${state.id}`, role: "option",
                   transform, onclick: () => select({type: "state", index: state.id})},
    svg("title", {}, `State ${state.id}: ${state.text}`),
    svg("rect", {width, height, rx: 10}),
    svg("circle", {cx: 21, cy: height / 2, r: state.id > 99 ? 13 : 11}),
    svg("text", {class: "id", x: 21, y: height / 2}, state.id),
    svg("text", {x: 41, y: 13}, shortened(node.label)),
    svg("text", {class: "where", x: 41, y: 28}, `line ${state.line}${allocates ? ", heap" : ""}`));
}

const arrowhead = id => svg("marker",
  {id, markerUnits: "userSpaceOnUse", markerWidth: 8, markerHeight: 8, refY: 4, refX: 0.5, orient: "auto"},
  svg("path", {d: "M0 .5 8 4 0 7.5z"}));

// The nodes that the edges out of these states leave from: themselves, and junctions on the way.
function nodesLeadingOn({nodes, edges}, states) {
  const junctions = new Set(nodes.filter(node => node.shape === "junction").map(node => node.index));
  const found = new Set(states);
  for (const index of found)
    for (const edge of edges)
      if (edge.from === index && junctions.has(edge.to)) found.add(edge.to);
  return found;
}

// The pane grows with the diagram, up to the share of the window that the style sheet gives it.
function layOut(diagram) {
  const panes = byId("machine"), percent = parseFloat(getComputedStyle(panes).getPropertyValue("--diagram-share"));
  const room = panes.clientWidth * percent / 100 - PANE_EDGES - 2 * MARGIN;
  const edges = diagram.edges.map(({from, to, points: [x, y, ...curves]}) =>
    ({from, to, path: `M${x} ${y}C${curves.join(" ")}`}));
  const layout = diagram.width * SMALLEST_SCALE <= room ? {...diagram, edges} : inColumn(diagram, room);
  panes.style.setProperty("--diagram-width", `${layout.width + 2 * MARGIN + PANE_EDGES}px`);
  return layout;
}

function drawDiagram(coroutine) {
  const box = byId("diagram"), layout = layOut(coroutine.diagram), {nodes, edges} = layout, states = [];
  const width = layout.width + 2 * MARGIN, height = layout.height + 2 * MARGIN;
  const paths = edges.map(({from, to, path}) =>
    svg("path", {class: "edge", d: path, "data-ends": `${from} ${to}`}));
  // Edges may lie on each other, so the lit ones are drawn again on top.
  const litPaths = svg("g", {});
  const shapes = nodes.map(node => {
    const state = coroutine.states[node.index], shape = drawNode(node, state);
    if (state) states[state.id] = shape;
    return shape;
  });
  box.replaceChildren(svg("svg",
    {viewBox: `${-MARGIN} ${-MARGIN} ${width} ${height}`, role: "none",
     style: `width: clamp(${width * SMALLEST_SCALE}px, 100%, ${width}px)`},
    svg("defs", {}, arrowhead("arrow"), arrowhead("lit-arrow")), paths, litPaths, shapes));
  return view => {
    const leading = nodesLeadingOn(layout, view.state ? [view.index] : []);
    litPaths.replaceChildren(...edges.filter(edge => leading.has(edge.from))
      .map(edge => svg("path", {class: "edge lit", d: edge.path})));
    states.forEach((shape, id) => {
      shape.classList.toggle("lit", view.states.has(id));
      choose(box, shape, view.state?.id === id);
    });
    return () => reveal(box, view.type ? states.find((_, id) => view.states.has(id)) : states[0]);
  };
}

