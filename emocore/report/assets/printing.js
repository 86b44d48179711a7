// On paper, everything that is paged or folded on the screen is laid out in full.

const unfolders = new WeakMap();
let refolders = null, isPrinting = false;

// `unfold` returns the function that undoes it.
function printable(node, unfold) {
  node.classList.add("printable");
  unfolders.set(node, unfold);
  return node;
}

function unfoldAll() {
  if (refolders) return;
  refolders = new Map();
  const folded = () => [...document.querySelectorAll(".printable")].filter((node) => !refolders.has(node));
  for (let nodes = folded(); nodes.length; nodes = folded()) {
    for (const node of nodes) if (node.isConnected) refolders.set(node, unfolders.get(node)());
  }
}

function refoldAll() {
  for (const refold of [...(refolders?.values() ?? [])].reverse()) refold();
  refolders = null;
}

addEventListener("beforeprint", () => { isPrinting = true; unfoldAll(); });
addEventListener("afterprint", () => { isPrinting = false; refoldAll(); });
// A preview in the developer tools changes only the medium. While Chromium prints, the medium changes back and forth.
matchMedia("print").addEventListener("change", ({ matches }) => isPrinting || (matches ? unfoldAll() : refoldAll()));
