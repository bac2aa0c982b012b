// A layout that always fits: the nodes in one column, and the edges in lanes beside it. Those that
// go down are on the right. Edges with one end in common share a lane, so that few are needed.

const ROW_GAP = 20, LANE_START = 16, WIDEST_LANE = 10, ARROW = 7, BEND = 6, DOT = 8;

// The edges as they were before some ended in signposts, which a column has no need for.
function withoutSignposts({nodes, edges}) {
  const named = new Map(nodes.map(node => [`to ${node.shape === "state" ? node.index : node.label}`, node.index]));
  const byIndex = new Map(nodes.map(node => [node.index, node]));
  return edges.map(({from, to}) =>
    ({from, to: byIndex.get(to).shape === "signpost" ? named.get(byIndex.get(to).label) : to}));
}

// The states are in the order of their numbers. A junction stands above the first state that it
// leads to, or else below the last that leads to it.
function orderOfRows(nodes, edges) {
  const count = nodes.filter(node => node.shape === "state").length;
  const out = Map.groupBy(edges.filter(edge => edge.to < count), edge => edge.from);
  const into = Map.groupBy(edges.filter(edge => edge.from < count), edge => edge.to);
  const placeOf = ({shape, index}) => shape === "state" ? index : shape === "end" ? count + 1
    : out.has(index) ? Math.min(...out.get(index).map(edge => edge.to)) - 0.25
    : into.has(index) ? Math.max(...into.get(index).map(edge => edge.from)) + 0.25 : count;
  return nodes.filter(node => node.shape !== "signpost").sort((a, b) => placeOf(a) - placeOf(b) || a.index - b.index);
}

// Gives each edge its `lane`, the shortest nearest to the column, and counts the lanes.
function assignLanes(edges) {
  const out = Map.groupBy(edges, edge => edge.from), into = Map.groupBy(edges, edge => edge.to);
  const bundles = [...Map.groupBy(edges, ({from, to}) =>
    out.get(from).length > into.get(to).length ? `from ${from}` : `to ${to}`).values()].map(members => {
    const rows = members.flatMap(edge => [edge.source.row + 0.25, edge.target.row - 0.25]);
    return {members, top: Math.min(...rows), bottom: Math.max(...rows)};
  });
  const lanes = [];
  for (const bundle of bundles.sort((a, b) => (a.bottom - a.top) - (b.bottom - b.top))) {
    let lane = lanes.findIndex(taken => taken.every(other => other.bottom < bundle.top || bundle.bottom < other.top));
    if (lane < 0) lane = lanes.push([]) - 1;
    lanes[lane].push(bundle);
    for (const edge of bundle.members) edge.lane = lane;
  }
  return lanes.length;
}

// `side` is 1 on the right and -1 on the left. An edge leaves low on a node and arrives high.
function routeBeside({source, target}, side, laneX) {
  const port = (node, way) => [node.centre[0] + side * node.width / 2, node.centre[1] + way * Math.floor(node.height / 5)];
  const [fromX, fromY] = port(source, 1), [toX, toY] = port(target, -1), turn = laneX - side * BEND;
  return `M${fromX} ${fromY}H${turn}Q${laneX} ${fromY} ${laneX} ${fromY + side * BEND}` +
    `V${toY - side * BEND}Q${laneX} ${toY} ${turn} ${toY}H${toX + side * ARROW}`;
}

function inColumn(diagram, room) {
  const edges = withoutSignposts(diagram);
  const nodes = orderOfRows(diagram.nodes, edges).map((node, row) => ({...node, row}));
  const byIndex = new Map(nodes.map(node => [node.index, node]));
  for (const edge of edges) [edge.source, edge.target] = [byIndex.get(edge.from), byIndex.get(edge.to)];
  const down = edges.filter(edge => edge.target.row > edge.source.row + 1);
  const up = edges.filter(edge => edge.target.row <= edge.source.row);
  const right = assignLanes(down), left = assignLanes(up);
  const wide = nodes.reduce((most, node) => Math.max(most, node.width), 0);
  const gap = Math.max(1, Math.min(WIDEST_LANE, (room - wide - 2 * LANE_START) / (left + right || 1)));
  const middle = LANE_START + left * gap + wide / 2;
  let top = 0;
  for (const node of nodes) {
    if (node.shape === "state") node.width = wide;
    if (node.shape === "junction") Object.assign(node, {label: "", width: 2 * DOT, height: 2 * DOT});
    node.centre = [middle, top + node.height / 2];
    top += node.height + ROW_GAP;
  }
  for (const edge of edges) {
    const {source, target} = edge, side = target.row > source.row ? 1 : -1;
    edge.path = "lane" in edge ? routeBeside(edge, side, middle + side * (wide / 2 + LANE_START + edge.lane * gap))
      : `M${middle} ${source.centre[1] + source.height / 2}V${target.centre[1] - target.height / 2 - ARROW}`;
  }
  return {nodes, edges, width: middle + wide / 2 + LANE_START + right * gap, height: top - ROW_GAP};
}
