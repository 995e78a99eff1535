// Brings what is shown into line with new HTML, and leaves alone the focus and what is being typed.

export function morph(shown, wanted) {
  const byId = new Map([...shown.children].filter((each) => each.id).map((each) => [each.id, each]));
  const ids = new Set([...wanted.children].map((each) => each.id));
  for (const [id, gone] of byId) if (!ids.has(id)) gone.remove();
  let place = shown.firstChild;
  for (const node of [...wanted.childNodes]) {
    const twin = node.id ? byId.get(node.id) : place?.nodeName === node.nodeName && !place.id && place;
    if (!twin) {
      shown.insertBefore(node, place);
      continue;
    }
    while (place && place !== twin) {
      const skipped = place;
      place = place.nextSibling;
      skipped.remove();
    }
    if (place) place = place.nextSibling;
    else shown.append(twin);
    update(twin, node);
  }
  while (place) {
    const extra = place;
    place = place.nextSibling;
    extra.remove();
  }
}

function update(shown, wanted) {
  if (shown.nodeType !== Node.ELEMENT_NODE) {
    if (shown.nodeValue !== wanted.nodeValue) shown.nodeValue = wanted.nodeValue;
    return;
  }
  if (shown.hasAttribute("data-keep") || shown.isEqualNode(wanted)) return;
  if (shown.matches("details")) wanted.open = shown.open;
  for (const { name } of [...shown.attributes]) if (!wanted.hasAttribute(name)) shown.removeAttribute(name);
  for (const { name, value } of wanted.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  morph(shown, wanted);
  if (shown.matches("form") && !shown.typedAt) shown.reset();
}
