// Repairs to the theme.

document.addEventListener("DOMContentLoaded", () => {
  // The theme tracks headings by itself. Bootstrap's tracker throws on a link such as #claim-eq-2.2.
  document.body.removeAttribute("data-bs-spy");

  // A formula too wide for the screen scrolls, so a keyboard must be able to reach it.
  const observer = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
      else target.removeAttribute("tabindex");
    }
  });
  for (const formula of document.querySelectorAll("div.math")) observer.observe(formula);

  // Floating over the page, this button would take taps meant for a slider.
  document.querySelector(".header-article-items__start").append(document.getElementById("pst-back-to-top"));

  closeLikeAMenu("#pst-primary-sidebar-modal", ".primary-toggle");
  closeLikeAMenu("#pst-secondary-sidebar-modal", ".secondary-toggle");
});

addEventListener("load", unfoldTarget);
addEventListener("hashchange", unfoldTarget);

/** Choosing a link closes the drawer. Leaving it in any other way gives the focus back to its button. */
function closeLikeAMenu(drawerSelector, buttonSelector) {
  const [drawer, button] = [drawerSelector, buttonSelector].map((selector) => document.querySelector(selector));
  if (!drawer || !button) return;
  drawer.addEventListener("click", ({ target }) => target.closest("a[href]") && drawer.close("link"));
  drawer.addEventListener("close", () => {
    if (drawer.returnValue !== "link") button.focus({ preventScroll: true });
    drawer.returnValue = "";
  });
}

/** A link or a search result may point into a folded box. */
function unfoldTarget() {
  const target = document.querySelector("article :target");
  if (!target) return;
  const folded = [...document.querySelectorAll("details:not([open]), .toggle-hidden")].filter((box) =>
    box.contains(target),
  );
  for (const box of folded) {
    if (box.matches("details")) box.open = true;
    else box.querySelector(".toggle-button").click();
  }
  if (folded.length) target.scrollIntoView();
}
