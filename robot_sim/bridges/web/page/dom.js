// All that the server sends goes into the page through `textContent`, so none of it is markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

const shown = new WeakMap();

/** Give `parent` a child for each item, unless it shows these items already. */
export function setList(parent, items, makeChild) {
  const key = JSON.stringify(items);
  if (shown.get(parent) === key) return;
  shown.set(parent, key);
  parent.replaceChildren(...items.map(makeChild));
}

/** Make a button that never keeps the focus, where Space and Enter would press it again. */
export function button(text, onClick, className = "") {
  const node = element("button", className, text);
  node.addEventListener("click", () => {
    node.blur();
    onClick();
  });
  return node;
}
