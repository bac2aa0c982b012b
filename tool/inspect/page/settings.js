// What outlasts a reload. A browser may refuse the storage, and then the page works without it.

function recall(name) {
  try { return localStorage.getItem(`cawait-inspect-${name}`); } catch { return null; }
}

function remember(name, value) {
  try { localStorage.setItem(`cawait-inspect-${name}`, value); } catch { /* it lasts for this visit */ }
}

function switchTheme() {
  const {dataset} = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = (dataset.theme ?? system) === "dark" ? "light" : "dark";
  remember("theme", dataset.theme);
}

// Before the data is read, so that a large page does not first appear in the other theme.
if (recall("theme")) document.documentElement.dataset.theme = recall("theme");
