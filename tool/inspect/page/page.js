// The selection, and what moves it: the list of coroutines, the keyboard and the address.
// Only one coroutine is in the document at a time, so a large file costs no more than a small one.

let report, current, selection = {}, lights = [];

// Gives each field the rows of the map that it fills.
function prepare(coroutine) {
  const end = coroutine.states.length, states = coroutine.states.map(state => state.id);
  const headerRows = {caw_state: states, result: [end]};
  coroutine.all = [...coroutine.header, ...coroutine.fields];
  coroutine.byName = new Map(coroutine.fields.map(field => [field.name, field]));
  for (const field of coroutine.header) field.rows = headerRows[field.name] ?? [...states, end];
  for (const field of coroutine.fields) field.rows = [];
  for (const state of coroutine.states)
    for (const name of state.live) coroutine.byName.get(name).rows.push(state.id);
}

const itemsOf = type =>
  ({state: current.states, field: current.all, source: current.source, code: current.code})[type];

// The rows, states and fields that a selection lights.
function viewOf({type, index}) {
  const view = {type, index, rows: new Set(), states: new Set(), fields: new Set()};
  const item = itemsOf(type)?.[index];
  if (type === "state") {
    view.state = item;
    view.states.add(index);
    for (let row = item.row; row <= item.last_row; row++) view.rows.add(row);
    for (const name of item.live) view.fields.add(current.byName.get(name));
  } else if (type === "field") {
    view.field = item;
    view.fields.add(item);
    view.rows = new Set(item.reasons.map(reason => reason.row));
    view.states = new Set(item.rows.filter(id => id < current.states.length));
  } else if (type === "code") {
    const [row, , {state, fields = []} = {}] = item;
    if (row) view.rows.add(row);
    if (state !== undefined) view.states.add(state);
    view.fields = new Set(fields.map(index => current.all[index]));
  } else if (type) {
    const [row] = item, states = current.states.filter(state => state.row <= row && row <= state.last_row);
    const live = new Set(states.flatMap(state => state.live));
    view.rows.add(row);
    view.states = new Set(states.map(state => state.id));
    view.fields = new Set(current.fields.filter(field =>
      live.has(field.name) || field.reasons.some(reason => reason.row === row)));
  }
  return view;
}

function select(wanted) {
  selection = itemsOf(wanted.type)?.[wanted.index] ? wanted : {};
  const view = viewOf(selection);
  // All panes change before any scrolls, so that the page is laid out once.
  for (const scroll of lights.map(light => light(view))) scroll();
  const path = selection.type ? [current.name, selection.type, selection.index] : [current.name];
  history.replaceState(null, "", "#" + path.map(encodeURIComponent).join("/"));
}

function showFigures(coroutine) {
  const figure = (number, text, hue = "") =>
    html("span", {class: hue}, html("b", {}, number.toLocaleString("en")), " ", text);
  const allocating = coroutine.calls.filter(call => !call.embedded).length;
  byId("kind").textContent = coroutine.kind;
  byId("name").textContent = coroutine.name;
  byId("figures").replaceChildren(
    figure(coroutine.frame_size, "bytes"), figure(coroutine.embedded_size, "when embedded"),
    figure(coroutine.padding.reduce((sum, gap) => sum + gap.size, 0), "of padding"),
    figure(coroutine.states.length, coroutine.states.length === 1 ? "state" : "states"),
    figure(allocating, allocating === 1 ? "call allocates" : "calls allocate", allocating ? "allocates" : ""));
}

function show(coroutine, wanted = {}) {
  if (coroutine !== current) {
    current = coroutine;
    prepare(coroutine);
    showFigures(coroutine);
    lights = [drawDiagram, drawSource, drawCode, drawMap, drawDetails].map(draw => draw(coroutine));
    for (const other of report.coroutines) choose(byId("coroutines"), other.entry, other === coroutine);
    for (const box of document.querySelectorAll(".scroller")) box.scrollTo(0, 0);
    reveal(byId("coroutines"), coroutine.entry);
  }
  select(wanted);
}

function followAddress() {
  const [name, type, index] = location.hash.slice(1).split("/");
  const named = report.coroutines.find(coroutine => encodeURIComponent(coroutine.name) === name);
  show(named ?? report.coroutines[0], {type, index: Number(index)});
}

// The index that a key moves to, or undefined if it is not a key that moves.
function moved(event, index, count) {
  const steps = {ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1, PageDown: 10, PageUp: -10,
                 Home: -count, End: count};
  if (!(event.key in steps) || event.altKey || event.ctrlKey || event.metaKey) return undefined;
  event.preventDefault();
  return Math.max(0, Math.min(count - 1, index + steps[event.key]));
}

function listenToKeys() {
  for (const [id, type] of Object.entries({diagram: "state", source: "source", code: "code", map: "field"}))
    byId(id).onkeydown = event => {
      // Coming from another pane, start at what is lit in this one.
      const lit = Number(byId(id).querySelector(".lit[id]")?.id.split("-")[1] ?? -1);
      const index = moved(event, selection.type === type ? selection.index : lit, itemsOf(type).length);
      if (index !== undefined) select({type, index});
    };
  const listed = () => report.coroutines.filter(coroutine => !coroutine.entry.hidden);
  byId("coroutines").onkeydown = event => {
    const next = listed()[moved(event, listed().indexOf(current), listed().length)];
    if (next) show(next);
  };
  byId("filter").onkeydown = event => {
    if (event.key !== "Enter" || !listed().length) return;
    show(listed()[0]);
    byId("coroutines").focus();
  };
  document.onkeydown = event => {
    if (event.target === byId("filter")) return;
    if (event.key === "Escape") select({});
    if (event.key !== "/") return;
    event.preventDefault();
    byId("filter").select();
    byId("filter").focus();
  };
}

function listCoroutines() {
  const largest = report.coroutines.reduce((most, coroutine) => Math.max(most, coroutine.frame_size), 0);
  report.coroutines.forEach((coroutine, index) => {
    coroutine.entry = html("div",
      {class: "entry", id: `coroutine-${index}`, role: "option", title: coroutine.name,
       onclick: () => show(coroutine)},
      html("b", {}, coroutine.name), html("span", {}, coroutine.frame_size),
      html("i", {style: `width: ${100 * coroutine.frame_size / largest}%`}));
    byId("coroutines").append(coroutine.entry);
  });
  byId("filter").oninput = event => {
    for (const {name, entry} of report.coroutines)
      entry.hidden = !name.toLowerCase().includes(event.target.value.toLowerCase());
  };
}

function switchTheme() {
  const {dataset} = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = (dataset.theme ?? system) === "dark" ? "light" : "dark";
}

addEventListener("DOMContentLoaded", () => {
  report = JSON.parse(byId("data").textContent);
  document.title = `${report.file} \u2013 cawait inspect`;
  byId("file").textContent = report.file;
  byId("theme").onclick = switchTheme;
  if (!report.coroutines.length) {
    byId("name").textContent = "This file defines no coroutine";
    return;
  }
  listCoroutines();
  listenToKeys();
  addEventListener("hashchange", followAddress);
  followAddress();
});
