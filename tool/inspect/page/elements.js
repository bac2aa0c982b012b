// Making elements. The user's text only ever becomes text nodes and attribute values.

const byId = id => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes))
    if (name === "onclick") element.onclick = value;
    else element.setAttribute(name, value);
  for (const child of children.flat()) element.append(child);
  return element;
}

const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const hueOf = state => state.calls.some(call => !call.embedded) ? "allocates" : state.kind;
const badge = state => html("span", {class: `badge ${hueOf(state)}`}, state.id);

// Marks an option of a list box as chosen or not.
function choose(box, option, isChosen) {
  if (option.classList.contains("selected") === isChosen) return;
  option.classList.toggle("selected", isChosen);
  option.setAttribute("aria-selected", isChosen);
  if (isChosen) box.setAttribute("aria-activedescendant", option.id);
  else if (box.getAttribute("aria-activedescendant") === option.id)
    box.removeAttribute("aria-activedescendant");
}

// Scrolls the box, and nothing around it, if the element's top left is out of sight.
function reveal(box, element) {
  if (!element) return;
  const outer = box.getBoundingClientRect(), inner = element.getBoundingClientRect();
  if (inner.top < outer.top + 26 || inner.top + Math.min(inner.height, 60) > outer.bottom - 20)
    box.scrollTop += inner.top - outer.top - outer.height / 3;
  revealAcross(box, element, 0);
}

function revealAcross(box, element, left) {
  const outer = box.getBoundingClientRect(), inner = element.getBoundingClientRect();
  if (inner.left < outer.left + left || inner.right > outer.right)
    box.scrollLeft += (inner.left + inner.right - outer.left - left - outer.right) / 2;
}

