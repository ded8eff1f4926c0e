// Join the parts around one selected catalyst.

function start(data) {
  const table = new Table(data);
  const profile = new Profile(data);
  const pourbaix = data.pourbaix && new Pourbaix(data);
  const portrait = data.gallery && new Portrait(data);
  const figures = [...document.querySelectorAll(".drawing")].map((node) => new Figure(node, data, pick));
  let profileInView = false;

  function select(row) {
    table.selected = row;
    profile.show(row);
    pourbaix?.show(row);
    portrait?.show(row);
    for (const figure of figures) figure.mark(row);
    for (const node of document.querySelectorAll("[data-row]")) {
      node.closest("tr").classList.toggle("selected", Number(node.dataset.row) === row);
    }
  }

  /** Select at the reader's wish, and offer the way to the diagram if it is out of sight. */
  function pick(row) {
    select(row);
    byId("selection").replaceChildren(...data.summary(row), " · ", element("u", {}, "show its diagram"));
    byId("selection").hidden = profileInView;
  }

  new IntersectionObserver(
    (entries) => {
      profileInView = entries.at(-1).intersectionRatio >= 0.5;
      if (profileInView) byId("selection").hidden = true;
    },
    { threshold: 0.5 },
  ).observe(byId("profile"));

  document.addEventListener("click", ({ target }) => {
    const row = Number(target.closest("[data-row]")?.dataset.row);
    if (row < data.size) pick(row);
  });
  select(0);
}

async function copyMethods() {
  const paragraph = byId("methods-text");
  try {
    await navigator.clipboard.writeText(paragraph.textContent);
    byId("copied").textContent = "Copied.";
  } catch {
    // Some browsers keep the clipboard from a page that was opened as a file.
    getSelection().selectAllChildren(paragraph);
    byId("copied").textContent = "The paragraph is selected: copy it with the keyboard.";
  }
}

byId("copy").addEventListener("click", copyMethods);
Data.from(byId("data").textContent).then(start);
