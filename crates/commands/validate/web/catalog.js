// The search of the index, and the Copy buttons of a server's page. Both pages work without it.
"use strict";

/** Narrows the index to the servers that match the form, which the address keeps for sharing.
 * @param {HTMLFormElement} form */
function enableSearch(form) {
  const output = /** @type {HTMLOutputElement} */ (form.querySelector("output"));
  const [search, category, standing] = ["q", "category", "standing"].map(
    (name) => /** @type {HTMLInputElement | HTMLSelectElement} */ (form.elements.namedItem(name)),
  );
  const fields = [search, category, standing];
  const cards = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".servers > li")]);

  function narrow() {
    const wanted = search.value.toLowerCase().split(/\s+/);
    for (const card of cards) {
      const words = (card.dataset.words ?? "").toLowerCase();
      const matches =
        wanted.every((word) => words.includes(word)) &&
        ["", card.dataset.category].includes(category.value) &&
        ["", card.dataset.standing].includes(standing.value);
      card.hidden = !matches;
    }
    const shown = cards.filter((card) => !card.hidden).length;
    document.querySelector(".nothing")?.toggleAttribute("hidden", shown > 0);
    output.value = `${shown} of ${cards.length} server${cards.length === 1 ? "" : "s"}`;
  }

  function followAddress() {
    const given = new URLSearchParams(location.hash.slice(1));
    for (const field of fields) {
      field.value = given.get(field.name) ?? "";
      // A list is left blank by a value that it lacks.
      if (!field.value) field.value = "";
    }
    narrow();
  }

  form.addEventListener("input", () => {
    const filled = fields.filter((field) => field.value).map((field) => [field.name, field.value]);
    history.replaceState(null, "", `#${new URLSearchParams(filled)}`);
    narrow();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("hashchange", followAddress);
  followAddress();
  form.hidden = false;
}

/** @param {Element} snippet */
function addCopyButton(snippet) {
  const button = Object.assign(document.createElement("button"), { textContent: "Copy" });
  button.addEventListener("click", async () => {
    // A page served over plain HTTP has no clipboard, and there the selection must do.
    getSelection()?.selectAllChildren(snippet);
    await navigator.clipboard?.writeText(snippet.textContent ?? "");
    button.textContent = navigator.clipboard ? "Copied" : "Selected";
  });
  button.addEventListener("blur", () => (button.textContent = "Copy"));
  snippet.after(button);
}

document.querySelectorAll("form").forEach(enableSearch);
document.querySelectorAll(".snippets pre").forEach(addCopyButton);
