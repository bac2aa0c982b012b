// A coroutine among its neighbours: its callers, its callees, and why it is async.
// Each neighbour leads on to its own, which serves a large program better than one drawing of it all.

const CALL_VERBS = {await: "awaited", foreach: "iterated"};

// The name as a button that goes there, if the page has that coroutine.
function neighbour(id, name) {
  const coroutine = coroutinesById.get(id);
  if (!coroutine) return html("b", {}, wrappable(id ?? name));
  return html("button", {type: "button", class: "name", "data-id": id, onclick: () => show(coroutine, {type: "calls"})},
              wrappable(coroutine.name));
}

const whereIs = coroutine =>
  `${coroutine.origin ? `${coroutine.origin}, ` : ""}${counted(coroutine.frame_size, "byte")}`;

// One row for all the calls that have the same thing to say, with a button for each one's line.
function drawSites(calls, caller) {
  const wordsOf = call => `${CALL_VERBS[call.kind] ?? call.kind}, ` +
    (call.embedded ? "embedded" : `allocated because ${call.reason}`);
  const site = call => caller ? chip("", `line ${call.line}`, () => show(caller, sourceAt(caller, call)))
    : html("span", {class: "chip"}, `line ${call.line}`);
  return [...Map.groupBy(calls, wordsOf)].map(([words, alike]) =>
    html("p", {class: alike[0].embedded ? "sites" : "sites allocates"}, html("span", {}, words), alike.map(site)));
}

function drawCard(id, calls, caller) {
  const coroutine = coroutinesById.get(id), allocates = calls.some(call => !call.embedded);
  return html("li", {class: `card ${allocates ? "allocates" : "callee"}${coroutine ? "" : " absent"}`},
    html("h3", {}, neighbour(id, calls[0].callee),
      html("small", {}, coroutine ? whereIs(coroutine) : calls[0].plain ? `plain function in ${calls[0].file}` : "")),
    drawSites(calls, caller));
}

function drawSide(box, cards, otherwise) {
  box.replaceChildren(cards.length ? html("ul", {}, cards) : html("p", {class: "none"}, otherwise));
  box.parentNode.classList.toggle(`has-${box.id}`, cards.length > 0);
  box.scrollTop = 0;
}

function drawCauses(coroutine) {
  byId("why-pane").hidden = !coroutine.why_async.length;
  byId("why").replaceChildren(...coroutine.why_async.map(step => html("li", {class: step.kind},
    neighbour(step.id, step.name), step.kind === "function" ? "" : html("small", {}, "pointer"),
    html("p", {}, step.reason))));
}

function drawCalls(coroutine) {
  const hadFocus = byId("calls").contains(document.activeElement);
  const callers = Map.groupBy(coroutine.callers, call => call.caller);
  // A callee that the program does not define goes by its name, which no id can be with a space added.
  const callees = Map.groupBy(
    coroutine.calls.flatMap(call => call.targets.length ? call.targets.map(id => ({id, call})) : {call}),
    ({id, call}) => id ?? `${call.callee} `);
  byId("callers-title").textContent = counted(callers.size, "caller");
  byId("callees-title").textContent = counted(callees.size, "callee");
  drawSide(byId("callers"), [...callers].map(([id, calls]) => drawCard(id, calls, coroutinesById.get(id))),
           "Nothing in these files calls it by its name.");
  drawSide(byId("callees"), [...callees.values()].map(sites => drawCard(sites[0].id, sites.map(site => site.call), coroutine)),
           "It calls no coroutine.");
  byId("centre").replaceChildren(html("div", {class: "card", tabindex: -1},
    html("h3", {}, html("b", {}, wrappable(coroutine.name))),
    html("p", {}, wrappable(`${coroutine.file}:${coroutine.line}`)),
    html("p", {}, `${counted(coroutine.frame_size, "byte")}, ${counted(coroutine.states.length, "state")}`),
    coroutine.compiled_in.join() === coroutine.file ? ""
      : html("p", {}, `Compiled in ${coroutine.compiled_in.join(", ")}`)));
  drawCauses(coroutine);
  if (hadFocus) byId("centre").firstChild.focus();
}
