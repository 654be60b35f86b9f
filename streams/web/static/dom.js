// Builds the page from nodes. Strings only ever become text nodes, so no name can be markup.

export const byId = (id) => document.getElementById(id);

/** `kind` is a tag with optional classes: "p.small". Attributes named "--x" set that variable. */
export function element(kind, attributes, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("--")) node.style.setProperty(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}

/** Changes only what differs, which keeps focus, scrolling and selection, and spares readers. */
export function show(id, ...children) {
  update(byId(id), present(children));
}

function update(parent, wanted) {
  wanted.forEach((node, index) => {
    const old = parent.childNodes[index];
    if (!old) parent.append(node);
    else if (old.isEqualNode(node)) return;
    else if (old.childNodes.length && old.cloneNode().isEqualNode(node.cloneNode())) {
      update(old, [...node.childNodes]);
    } else old.replaceWith(node);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

function present(children) {
  const kept = children.flat(Infinity).filter(Boolean);
  return kept.map((child) => (child instanceof Node ? child : new Text(child)));
}

/** Users' words, isolated so that a right-to-left name cannot reorder the figures beside it. */
export const words = (text) => element("bdi", {}, text);

export const swatch = (colour, text) =>
  element("span.faction", { "--colour": colour }, words(text));

export const small = (...text) => element("p.small", {}, text);

export const empty = (text) => element("p.empty", {}, text);

export const bar = (to, ...extras) =>
  element("div.bar", { "aria-hidden": true }, element("div.fill", { "--to": to }), extras);

export const figures = (pairs) =>
  pairs.map(([name, value]) =>
    element("div", {}, element("dt", {}, name), element("dd", {}, value)),
  );

export function table(label, headings, rows) {
  const row = (tag, cells) =>
    element(
      "tr",
      {},
      cells.map((cell) => element(tag, {}, cell)),
    );
  const head = element("thead", {}, row("th", headings));
  const body = element(
    "tbody",
    {},
    rows.map((cells) => row("td", cells)),
  );
  const attributes = { tabindex: 0, role: "group", "aria-label": label };
  return element("div.scroll", attributes, element("table", {}, head, body));
}
