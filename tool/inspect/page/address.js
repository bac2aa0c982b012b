// The address, which is #ID, #ID/TYPE/INDEX or #ID/calls, and the browser's history.
// Each click is a step for Back. So is each run of arrow keys in one pane, however long it is.

// Browsers refuse a page that changes its address as often as a held key repeats.
const ADDRESS_DELAY = 400;

let runningPane, lateAddress;

function addressOf(coroutine, {type, index}) {
  return "#" + [coroutine.id, type, index].filter(part => part !== undefined)
    .map(part => encodeURIComponent(part).replaceAll("%3A", ":")).join("/");
}

function readAddress() {
  const [id, type, index] = location.hash.slice(1).split("/").map(part => {
    try { return decodeURIComponent(part); } catch { return part; }
  });
  return {id, wanted: {type, index: index && Number(index)}};
}

function writeLateAddress() {
  if (lateAddress) history.replaceState(null, "", lateAddress);
  lateAddress = undefined;
}

// `keyEvent` is there if an arrow key or its like led here.
function recordAddress(address, keyEvent) {
  const pane = keyEvent?.currentTarget;
  if (pane && pane === runningPane) {
    if (!lateAddress) setTimeout(writeLateAddress, ADDRESS_DELAY);
    lateAddress = address;
    if (!keyEvent.repeat) writeLateAddress();
    return;
  }
  writeLateAddress();
  if (address === location.hash) return;
  history.pushState(null, "", address);
  runningPane = pane;
}

function listenToAddress(follow) {
  addEventListener("keyup", writeLateAddress);
  addEventListener("popstate", () => {
    runningPane = lateAddress = undefined;
    follow();
  });
}
