// What there is to say about the selection, with a button for all that it names.

const MOST_CHIPS = 40, LARGEST_NAMED = 4;

const chip = (hue, text, onclick) => html("button", {class: `chip ${hue}`, type: "button", onclick}, text);

const sourceAt = (coroutine, place) => ({type: "source", index: place.row - coroutine.source[0][0]});

function group(title, items, draw) {
  if (!items.length) return [];
  const more = items.length > MOST_CHIPS ? `and ${items.length - MOST_CHIPS} more` : "";
  return [html("h4", {}, title), html("div", {}, items.slice(0, MOST_CHIPS).map(draw), more)];
}

function drawDetails(coroutine) {
  const fieldChip = field => chip(field.kind, `${field.name} ${field.size}`,
    () => select({type: "field", index: coroutine.all.indexOf(field)}));
  const stateChip = state => chip(hueOf(state), `${state.id} ${state.label}`,
    () => select({type: "state", index: state.id}));
  const lineChip = (hue, text, place) => chip(hue, `${text}, line ${place.line}`,
    () => select(sourceAt(coroutine, place)));
  const opener = call => (call?.targets ?? []).map(id => coroutinesById.get(id))
    .filter(callee => callee && callee !== coroutine).map(callee => chip("callee", `Open ${callee.id}`, () => show(callee)));
  // What allocates comes first, so that it is in sight.
  const placements = calls => {
    const embedded = [...new Set(calls.filter(call => call.embedded).map(call => call.callee))];
    const allocated = calls.filter(call => !call.embedded);
    const verb = embedded.length === 1 ? "is" : "are", ending = allocated.length ? "" : ": no allocation";
    return [...allocated.map(call => `${call.callee} is allocated, because ${call.reason}.`),
      ...embedded.length ? [`${embedded.join(", ")} ${verb} embedded${ending}.`] : []].map(text => html("p", {}, text));
  };

  function ofState({state, fields}) {
    const bytes = [...fields].reduce((sum, field) => sum + field.size, 0);
    return [html("h3", {}, badge(state), state.label),
      html("p", {}, html("code", {}, state.text)),
      placements(state.calls), state.calls.flatMap(opener),
      group(`Live: ${counted(bytes, "byte")}`, [...fields], fieldChip),
      group("Goes on to", [...state.next, ...state.may_finish ? [-1] : []],
            id => id < 0 ? html("code", {}, "done") : stateChip(coroutine.states[id]))];
  }

  function ofField({field, states}) {
    const sharers = !field.shared ? [] : coroutine.fields.filter(other => other !== field &&
      Math.max(field.offset, other.offset) < Math.min(field.offset + field.size, other.offset + other.size));
    return [html("h3", {}, field.name),
      html("p", {}, html("code", {}, `${field.type}, ${counted(field.size, "byte")} at ${field.offset}`)),
      html("p", {}, `${field.purpose[0].toUpperCase()}${field.purpose.slice(1)}.`),
      field.reasons.map(reason => lineChip("", reason.text, reason)), opener(coroutine.calls.find(call => call.embedded && call.callee === field.callee)),
      group("Shares bytes with", sharers, fieldChip),
      group("Live in", [...states].map(id => coroutine.states[id]), stateChip)];
  }

  function ofLine({rows, states, fields}) {
    const [row] = rows;
    if (!row) return [html("h3", {}, "Generated"), html("p", {}, "This line serves the coroutine as a whole."),
                      group("Fields", [...fields], fieldChip)];
    return [html("h3", {}, `Line ${lineOfRow(coroutine, row)}`),
      placements(coroutine.calls.filter(call => call.row === row)),
      states.size || fields.size ? "" : html("p", {}, "Nothing suspends here, and no field is due to it."),
      group("States", [...states].map(id => coroutine.states[id]), stateChip),
      group("Fields", [...fields], fieldChip)];
  }

  function overview() {
    const largest = [...coroutine.fields].sort((a, b) => b.size - a.size).slice(0, LARGEST_NAMED);
    return [html("p", {}, "Select a state, a line or a field to see it in the other panes."),
      group("Largest fields", largest, fieldChip),
      group("Calls that allocate", coroutine.calls.filter(call => !call.embedded),
            call => lineChip("allocates", `${call.callee}: ${call.reason}`, call))];
  }

  return view => {
    const box = byId("details"), hadFocus = box.contains(document.activeElement);
    const describe = view.state ? ofState : view.field ? ofField : view.type ? ofLine : overview;
    box.replaceChildren(...describe(view).flat());
    return () => {
      box.scrollTop = 0;
      if (hadFocus) box.querySelector("button")?.focus({preventScroll: true});
    };
  };
}

