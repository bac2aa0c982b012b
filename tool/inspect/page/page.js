// The selection, and what moves it: the mouse, the keyboard and the address.
// Only one coroutine is in the document at a time, so a large program costs no more than a small one.

let report, coroutinesById, current, selection = {};
let drawn, lights = []; // the coroutine that the panes of the machine hold, and what lights each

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

const itemsOf = type => new Map(Object.entries(
  {state: current.states, field: current.all, source: current.source, code: current.code})).get(type);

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

function showFigures(coroutine) {
  const figure = (number, text, hue = "") =>
    html("span", {class: hue}, html("b", {}, number.toLocaleString("en")), " ", text);
  const allocating = coroutine.calls.filter(call => !call.embedded).length;
  byId("kind").textContent = coroutine.kind;
  byId("name").textContent = coroutine.name;
  byId("source-file").textContent = coroutine.file === report.file && report.files.length === 1 ? "" : coroutine.file;
  byId("figures").replaceChildren(
    figure(coroutine.frame_size, "bytes"), figure(coroutine.embedded_size, "when embedded"),
    figure(coroutine.padding.reduce((sum, gap) => sum + gap.size, 0), "of padding"),
    figure(coroutine.states.length, coroutine.states.length === 1 ? "state" : "states"),
    figure(allocating, allocating === 1 ? "call allocates" : "calls allocate", allocating ? "allocates" : ""));
}

function lightMachine() {
  if (drawn !== current) {
    drawn = current;
    lights = [drawDiagram, drawSource, drawCode, drawMap, drawDetails].map(draw => draw(current));
    for (const box of byId("machine").querySelectorAll(".scroller")) box.scrollTo(0, 0);
  }
  const view = viewOf(selection);
  // All panes change before any scrolls, so that the page is laid out once.
  for (const scroll of lights.map(light => light(view))) scroll();
}

function notify(...content) {
  byId("notice").hidden = !content.length;
  byId("notice").replaceChildren(...content);
}

// With no coroutine, only the list and the notice are left.
function display(coroutine, wanted = {}) {
  const isNew = coroutine !== current;
  if (isNew && current) choose(byId("coroutines"), current.entry, false);
  current = coroutine;
  if (isNew && coroutine) {
    prepare(coroutine);
    showFigures(coroutine);
    choose(byId("coroutines"), coroutine.entry, true);
  }
  const wantsCalls = wanted.type === "calls";
  selection = wantsCalls ? {type: "calls"} : coroutine && itemsOf(wanted.type)?.[wanted.index] ? wanted : {};
  notify();
  for (const id of ["title", "figures", "tabs"]) byId(id).hidden = !coroutine;
  for (const [id, isShown] of [["machine", !wantsCalls], ["calls", wantsCalls]]) {
    byId(id).hidden = !(coroutine && isShown);
    byId(`${id}-tab`).setAttribute("aria-pressed", isShown);
  }
  if (!coroutine) return;
  if (wantsCalls) drawCalls(coroutine);
  else lightMachine();
  if (isNew) reveal(byId("coroutines"), coroutine.entry);
}

// The title names each step in the browser's list of them, so it changes after the address.
function entitle() {
  const program = report.files.length > 1 ? counted(report.files.length, "file") : report.file;
  document.title = `${current ? `${current.id} \u2013 ` : ""}${program} \u2013 cawait inspect`;
}

function show(coroutine, wanted, keyEvent) {
  display(coroutine, wanted);
  recordAddress(addressOf(current, selection), keyEvent);
  entitle();
}

const select = (wanted, keyEvent) => show(current, wanted, keyEvent);
const sameView = () => selection.type === "calls" ? selection : {};

// A coroutine's id changes when it gains or loses a namesake, so those of its name are offered.
function explainMissing(id) {
  const name = id.replace(/^.*:|#\d+$/g, "");
  const namesakes = report.coroutines.filter(coroutine => coroutine.name === name);
  notify(`This page has no coroutine called \u201c${id}\u201d. `,
    namesakes.length ? "These have the same name: " : "It may have been renamed or removed since the link was made.",
    ...namesakes.map(coroutine => chip("callee", coroutine.id, () => show(coroutine))));
}

function followAddress() {
  const {id, wanted} = readAddress();
  if (id) {
    display(coroutinesById.get(id), wanted);
    if (!current) explainMissing(id);
    else if (wanted.type && !selection.type)
      notify(`The link points at a part of \u201c${id}\u201d that is no longer there.`);
  } else {
    // A program opens at its root, among its calls.
    const isProgram = report.files.length > 1;
    display((isProgram && coroutinesById.get("main")) || report.coroutines[0], isProgram ? {type: "calls"} : {});
    history.replaceState(null, "", addressOf(current, selection));
  }
  entitle();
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
      if (index !== undefined) select({type, index}, event);
    };
  byId("coroutines").onkeydown = event => {
    const next = listed()[moved(event, listed().indexOf(current), listed().length)];
    if (next) show(next, sameView(), event);
  };
  byId("filter").onkeydown = event => {
    if (event.key !== "Enter" || !listed().length) return;
    show(listed()[0], sameView());
    byId("coroutines").focus();
  };
  document.onkeydown = event => {
    if (event.target === byId("filter")) return;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Escape" && current) select(sameView());
    if (event.key === "c" && current && !event.repeat) select(selection.type === "calls" ? {} : {type: "calls"});
    if (event.key !== "/") return;
    event.preventDefault();
    byId("filter").select();
    byId("filter").focus();
  };
}

// How the diagram is laid out depends on the width of the window.
function redrawMachine() {
  drawn = undefined;
  if (!byId("machine").hidden) lightMachine();
}

addEventListener("DOMContentLoaded", () => {
  report = JSON.parse(byId("data").textContent);
  coroutinesById = new Map(report.coroutines.map(coroutine => [coroutine.id, coroutine]));
  byId("file").textContent = report.files.length > 1
    ? `${counted(report.files.length, "file")}, ${counted(report.coroutines.length, "coroutine")}` : report.file;
  byId("file").title = report.files.join("\n");
  byId("theme").onclick = switchTheme;
  if (!report.coroutines.length) {
    display(undefined);
    entitle();
    notify(report.files.length > 1 ? "These files define no coroutine." : "This file defines no coroutine.");
    return;
  }
  byId("machine-tab").onclick = () => select({});
  byId("calls-tab").onclick = () => select({type: "calls"});
  drawList();
  listenToKeys();
  listenToAddress(followAddress);
  addEventListener("resize", redrawMachine);
  followAddress();
});
