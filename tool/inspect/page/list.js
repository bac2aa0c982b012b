// The list of coroutines, with its filter and its order.

const collator = new Intl.Collator("en", {numeric: true});
const ORDERS = new Map([
  ["source", () => 0],
  ["name", (a, b) => collator.compare(a.name, b.name)],
  ["size", (a, b) => b.frame_size - a.frame_size]]);

let sorted = [];
const listed = () => sorted.filter(coroutine => !coroutine.entry.hidden);

// A long name wraps where its words meet.
const wrappable = name =>
  name.split(/(?<=[_/:])(?=[^_/])|(?=\.\w\w)|(?<=[a-z\d]{2})(?=[A-Z])/).flatMap((word, i) => i ? [html("wbr", {}), word] : word);

// What an id has beside the name, or else the file.
const originOf = ({id, name, file}) => id === name ? file : id.replace(/:[^:#]*(?=#\d+$|$)/, "");

// The shortest end of each path that no other path has.
function shortPaths(paths) {
  const endOf = (path, count) => path.split("/").slice(-count).join("/");
  return new Map(paths.map(path => {
    let count = 1;
    while (endOf(path, count) !== path &&
           paths.some(other => other !== path && endOf(other, count) === endOf(path, count))) count++;
    return [path, endOf(path, count)];
  }));
}

function sortList(order) {
  sorted = [...report.coroutines].sort(ORDERS.get(order));
  byId("coroutines").replaceChildren(...sorted.map(coroutine => coroutine.entry));
  for (const button of byId("order").children) button.setAttribute("aria-pressed", button.value === order);
}

function filterList() {
  const text = byId("filter").value.trim(), words = text.toLowerCase().split(/\s+/);
  for (const {name, origin, entry} of report.coroutines)
    entry.hidden = !words.every(word => `${name} ${origin}`.toLowerCase().includes(word));
  const count = listed().length;
  byId("matches").textContent = !text ? "" : count ? `${count} of ${sorted.length} match.`
    : `No coroutine matches \u201c${text}\u201d.`;
}

function drawList() {
  const {coroutines} = report;
  const largest = coroutines.reduce((most, coroutine) => Math.max(most, coroutine.frame_size), 0);
  const origins = shortPaths([...new Set(coroutines.map(originOf))]);
  coroutines.forEach((coroutine, index) => {
    coroutine.origin = origins.size > 1 || report.files.length > 1 ? origins.get(originOf(coroutine)) : "";
    coroutine.entry = html("div",
      {class: "entry", id: `coroutine-${index}`, role: "option", title: coroutine.id,
       onclick: () => show(coroutine, sameView())},
      html("b", {}, wrappable(coroutine.name)), html("span", {}, coroutine.frame_size),
      coroutine.origin && html("small", {}, coroutine.origin),
      html("i", {style: `width: ${100 * coroutine.frame_size / largest}%`}));
  });
  byId("order").append(...[...ORDERS.keys()].map(order => html("button", {type: "button", value: order, onclick() {
    remember("order", order);
    sortList(order);
    byId("coroutines").scrollTop = 0;
  }}, order)));
  sortList(ORDERS.has(recall("order")) ? recall("order") : "source");
  byId("filter").oninput = filterList;
  filterList();
}
