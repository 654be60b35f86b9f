// Builds the page from the server's trees. A string only ever becomes text, so no name is markup.

const SVG = "http://www.w3.org/2000/svg";

export const byId = (id) => document.getElementById(id);

/** Makes an element's children match a list of trees. A tree is text, or [tag, attributes, children]. */
export function show(parent, trees) {
  trees.forEach((tree, index) => {
    const old = parent.childNodes[index];
    const node = updated(old, tree, parent.namespaceURI);
    if (!old) parent.append(node);
    else if (node !== old) old.replaceWith(node);
  });
  while (parent.childNodes.length > trees.length) parent.lastChild.remove();
}

/** Changes only what differs, which keeps focus and selection, and spares screen readers. */
export function updated(old, tree, namespace) {
  if (typeof tree === "string") return old?.data === tree ? old : new Text(tree);
  const [tag, attributes, children] = tree;
  const node =
    old?.localName === tag ? old : document.createElementNS(tag === "svg" ? SVG : namespace, tag);
  for (const name of node.getAttributeNames()) {
    if (!Object.hasOwn(attributes, name)) node.removeAttribute(name);
  }
  for (const [name, value] of Object.entries(attributes)) {
    // The page's policy forbids a style as an attribute.
    if (name === "style") node.style.cssText = value;
    else if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  show(node, children);
  return node;
}
