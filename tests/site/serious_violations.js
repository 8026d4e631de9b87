// What axe-core finds seriously wrong in the elements that the selector names, as a list of complaints.
async (selector) => {
  // The theme makes what scrolls focusable once neither the page nor its size has changed for 300 ms.
  await new Promise((done) => {
    let timer;
    const restart = () => {
      clearTimeout(timer);
      timer = setTimeout(done, 400);
    };
    new MutationObserver(restart).observe(document.body, { subtree: true, childList: true });
    addEventListener("resize", restart);
    requestAnimationFrame(restart);
  });
  for (const animation of document.getAnimations()) if (animation instanceof CSSTransition) animation.finish();

  // Contrast is most of the audit's work, and is the same for all text of one look on one stack of backgrounds.
  // Keep a few of each, since axe passes over text that is covered or scrolled away.
  const backdrops = new Map();
  const backdrop = (element) => {
    if (!element) return "";
    if (!backdrops.has(element)) {
      const { background, opacity, filter } = getComputedStyle(element);
      const own = [element.tagName, element.getAttribute("class"), background, opacity, filter];
      backdrops.set(element, `${backdrop(element.parentElement)} > ${own}`);
    }
    return backdrops.get(element);
  };
  const hasWords = (node) => node.nodeType === Node.TEXT_NODE && /[\p{L}\d]{2}/u.test(node.data);
  const counts = new Map();
  for (const element of document.querySelectorAll(`:is(${selector}) *`)) {
    const { color, fontSize, fontWeight, textShadow } = getComputedStyle(element);
    const kind = [element.checkVisibility(), [...element.childNodes].some(hasWords), element.matches(":disabled")];
    const look = `${backdrop(element)} ${[color, fontSize, fontWeight, textShadow, ...kind]}`;
    counts.set(look, (counts.get(look) ?? 0) + 1);
    element.toggleAttribute("data-measure-contrast", counts.get(look) <= 3);
  }
  axe.configure({ rules: [{ id: "color-contrast", selector: "[data-measure-contrast]" }] });

  const { violations } = await axe.run(selector, { resultTypes: ["violations"] });
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id} (${nodes.length}): ${nodes[0].html.slice(0, 200)} ${nodes[0].failureSummary}`);
};
