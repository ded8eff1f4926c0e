// The selected catalyst's structure, its sites, its DOS and its explanation, wherever those exist.

const PANEL = { width: 400, height: 260, left: 150, right: 392, top: 8, bottom: 218 };
const SHELL_COLOURS = { s: "#5a6573", p: "#d55e00", d: "#0066a1", f: "#009e73" };

class Portrait {
  constructor(data) {
    this.data = data;
    this.viewer = byId("viewer") && new Viewer(data.gallery.elements);
  }

  show(row) {
    const portrait = this.data.gallery.rows[row];
    this.states = portrait?.states ?? [];
    byId("portrait").hidden = !this.states.length && !portrait?.dos.length;
    byId("no-portrait").hidden = row < this.data.gallery.rows.length;
    panel("dos", portrait?.dos.length && dosShapes(portrait.dos, this.data.gallery.grid));
    // The reader's choice of adsorbate holds from one catalyst to the next.
    const wanted = [this.species, ...this.data.descriptors];
    const offered = wanted.map((species) => this.states.find((state) => state.species === species));
    this.choose(offered.find(Boolean) ?? this.states.at(-1));
  }

  choose(state) {
    const { data } = this;
    byId("states").replaceChildren(...this.states.map((each) => this.button(each, each === state)));
    byId("state-caption").replaceChildren(...data.typeset(state?.caption ?? ""));
    if (this.viewer) byId("structure").hidden = !state?.numbers;
    if (state?.numbers) this.viewer.show(state);
    if (panel("sites", state?.sites && siteShapes(state.sites))) {
      const shown = state.sites.length;
      byId("site-count").textContent = shown < state.siteCount ? `These are the lowest ${shown} of ${state.siteCount}.` : "";
    }
    if (panel("parts", state?.parts && partShapes(state.parts))) byId("why").replaceChildren(...data.typeset(state.why));
  }

  button(state, isChosen) {
    const name = state.species === "*" ? ["bare"] : this.data.typeset(state.species);
    const button = element("button", { type: "button", "aria-pressed": isChosen }, ...name);
    button.addEventListener("click", () => {
      this.species = state.species;
      this.choose(state);
      byId("states").querySelector("[aria-pressed=true]").focus();
    });
    return button;
  }
}

/** Fill a panel's drawing, or hide the panel if there is nothing to draw. */
function panel(id, shapes) {
  byId(id).hidden = !shapes;
  if (shapes) byId(id).querySelector("svg").replaceChildren(...shapes);
  return shapes;
}

/** Return a function from a value to the drawing's width, with the `shapes` of its axis as a property. */
function horizontalScale(low, high, title, left = PANEL.left) {
  const x = (value) => left + ((value - low) / (high - low)) * (PANEL.right - left);
  x.shapes = [
    shape("text", { x: (left + PANEL.right) / 2, y: PANEL.height - 6 }, title),
    ...roundTicks(low, high, 6).flatMap((tick) => [
      shape("line", { class: tick ? "grid" : "zero", x1: x(tick), x2: x(tick), y1: PANEL.top, y2: PANEL.bottom }),
      shape("text", { class: "tick", x: x(tick), y: PANEL.bottom + 15 }, number(tick, null)),
    ]),
  ];
  return x;
}

/** Draw one named line for each entry, whose first item is its name. */
function namedLines(entries, draw) {
  const pitch = (PANEL.bottom - PANEL.top) / entries.length;
  return entries.flatMap((entry, i) => {
    const y = PANEL.top + (i + 0.5) * pitch;
    return [shape("text", { class: "name", x: PANEL.left - 8, y: y + 4 }, entry[0]), ...draw(entry, y, i)];
  });
}

function siteShapes(sites) {
  const ends = sites.flatMap(([, , low, high]) => [low, high]);
  const x = horizontalScale(Math.min(...ends) - 0.05, Math.max(...ends) + 0.05, "Predicted free energy (eV)");
  const lines = namedLines(sites, ([, energy, low, high, inDomain, chosen], y) => [
    shape("line", { class: "range", x1: x(low), x2: x(high), y1: y, y2: y }),
    shape(
      "circle",
      { class: `site${chosen ? " chosen" : ""}${inDomain ? "" : " outside"}`, cx: x(energy), cy: y, r: 4 },
      shape("title", {}, `${number(energy, 2)} eV`),
    ),
  ]);
  return [...x.shapes, ...lines];
}

function partShapes(parts) {
  const reach = 1.5 * Math.max(0.1, ...parts.map(([, part]) => Math.abs(part)));
  const x = horizontalScale(-reach, reach, "Change in free energy (eV)");
  const lines = namedLines(parts, ([, part], y) => [
    shape("line", { class: part < 0 ? "part stronger" : "part", x1: x(0), x2: x(part), y1: y, y2: y }),
    shape("text", { class: "value", x: x(part) + (part < 0 ? -19 : 19), y: y + 4 }, number(part, 2)),
  ]);
  return [...x.shapes, ...lines];
}

function dosShapes(curves, [low, high]) {
  const x = horizontalScale(low, high, "Energy − Fermi level (eV)", 46);
  const top = Math.max(1, ...curves.flatMap((curve) => curve.spins.flat())) / 100;
  const bottom = curves[0].spins.length > 1 ? -top : 0;
  const y = (value) => PANEL.bottom - ((value - bottom) / (top - bottom)) * (PANEL.bottom - PANEL.top);
  const points = (values, sign) =>
    values.map((value, i) => `${x(low + (i * (high - low)) / (values.length - 1))},${y((sign * value) / 100)}`);
  return [
    ...x.shapes,
    shape("text", { transform: `translate(11 ${PANEL.bottom / 2}) rotate(-90)` }, "States per eV and atom"),
    ...roundTicks(bottom, top, 5).map((tick) =>
      shape("text", { class: "tick name", x: x(low) - 6, y: y(tick) + 4 }, number(Math.abs(tick), null)),
    ),
    ...curves.flatMap(({ name, spins }, i) => [
      ...spins.map((values, spin) =>
        shape("polyline", { stroke: SHELL_COLOURS[name], points: points(values, spin ? -1 : 1).join(" ") }),
      ),
      shape("text", { class: "shell", fill: SHELL_COLOURS[name], x: PANEL.right - 12, y: 24 + 15 * i }, name),
    ]),
  ];
}
