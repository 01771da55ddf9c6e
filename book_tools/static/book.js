// The theme's sidebar toggle is only an icon.
for (const toggle of document.querySelectorAll(".bd-sidenav summary")) {
  toggle.setAttribute("aria-label", "Show or hide this chapter's pages");
}

// The theme's icons are letters of a font, which a screen reader would try to say.
document.querySelectorAll(".fa-solid, .fas, .fab").forEach((icon) => (icon.ariaHidden = true));

// A cell's fold says "Show the code", which its ready-made label would hide from a screen reader.
document.querySelectorAll("details.hide > summary").forEach((fold) => (fold.ariaLabel = null));

// The bibliography's role is one that ARIA has withdrawn.
document.querySelectorAll("[role=doc-biblioentry]").forEach((entry) => (entry.role = "listitem"));

// An answer that is all mathematics still needs a name.
for (const answer of document.querySelectorAll("summary .sd-summary-text")) {
  const tex = answer.textContent.trim().match(/^\\\((.*)\\\)$/);
  if (tex) answer.parentElement.ariaLabel = tex[1].replace(/\\text|\\[()]|[\\{}_]/g, " ").trim();
}

// The theme blurs these buttons to hide their tooltips, and so loses a keyboard user's place.
for (const button of document.querySelectorAll(".theme-switch-button, .search-button, .sidebar-toggle")) {
  button.blur = () => {};
  button.addEventListener("mouseleave", () => window.bootstrap?.Tooltip.getInstance(button)?.hide());
}

// A choice within this page loads no new one, so nothing else would close the phone's drawer.
for (const drawer of document.querySelectorAll("dialog[id$=sidebar-modal]")) {
  drawer.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#']");
    if (!link) return;
    const section = document.getElementById(link.hash.slice(1)) ?? document.querySelector("article");
    const goThere = () => {
      section.tabIndex = -1;
      section.focus({ preventScroll: true });
      section.scrollIntoView({ behavior: "instant" });
    };
    // Added last, so that it runs after the theme has given the focus back to its button.
    drawer.addEventListener("close", goThere, { once: true });
    drawer.close();
  });
}

// Paper has no folds to open. Those that hold only code are left out by print.css.
addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("article details:not([open]):is(:not(.hide), :has(.cell_output))");
  closed.forEach((fold) => (fold.open = true));
  addEventListener("afterprint", () => closed.forEach((fold) => (fold.open = false)), { once: true });
});

// Paper is white, and the theme's own dark rules, such as the colours of code, are not confined to screens.
addEventListener("beforeprint", () => {
  const root = document.documentElement;
  if (root.dataset.theme !== "dark") return;
  root.dataset.theme = "light";
  addEventListener("afterprint", () => (root.dataset.theme = "dark"), { once: true });
});
