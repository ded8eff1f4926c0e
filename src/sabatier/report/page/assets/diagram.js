// The selected catalyst: its facts, and its free-energy diagram at the slider's potential.

const FRAME = { left: 58, right: 796, top: 34, bottom: 250 };
// In V: how far the slider reaches past the potentials of interest, and the furthest that it follows one.
const SLIDER_MARGIN = 1;
const SLIDER_LIMIT = 10;
// In eV. Levels and potentials are rounded to a thousandth, so a smaller rise may be none.
const LEVEL_TOLERANCE = 0.002;
const LEVEL_STYLES = { estimated: "estimate", predicted: "prediction" };
const FACTS = [
  "rank", "limiting_potential", "limiting_potential_low", "limiting_potential_high", "overpotential",
  "top_ten_chance", "selectivity", "limiting_step", "chemical_step", "chemical_step_energy", "route",
  "stable", "resting_state", "estimated", "predicted", "flags", "direction",
];

class Profile {
  constructor(data) {
    this.data = data;
    // Null follows the limiting potential of whichever catalyst is selected.
    this.chosen = null;
    const on = (id, event, potential) =>
      byId(id).addEventListener(event, () => {
        this.chosen = potential();
        this.draw();
      });
    on("potential", "input", () => byId("potential").valueAsNumber);
    on("to-zero", "click", () => 0);
    on("to-equilibrium", "click", () => data.equilibrium);
    on("to-limiting", "click", () => null);
  }

  show(row) {
    const { data } = this;
    this.row = row;
    this.states = data.routes[data.text("route", row)];
    byId("profile").hidden = false;
    byId("profile-name").replaceChildren(...data.typeset(data.text("catalyst", row)));
    byId("profile-facts").replaceChildren(...FACTS.flatMap((key) => this.fact(data.columns.get(key))));
    byId("energetics").hidden = !this.states;
    if (!this.states) return;
    this.limiting = data.value("limiting_potential", row);
    const marks = [0, data.equilibrium, Math.max(-SLIDER_LIMIT, Math.min(SLIDER_LIMIT, this.limiting))];
    if (this.chosen !== null) marks.push(this.chosen - Math.sign(this.chosen) * SLIDER_MARGIN);
    byId("potential").min = Math.floor(Math.min(...marks) - SLIDER_MARGIN);
    byId("potential").max = Math.ceil(Math.max(...marks) + SLIDER_MARGIN);
    this.draw();
  }

  fact(column) {
    const text = column?.text(this.row);
    if (!text || text === "–") return [];
    const value = this.data.typeset(`${text} ${column.unit}`);
    return [element("dt", {}, column.heading), element("dd", {}, ...value)];
  }

  levels(potential) {
    return this.states.map((state, i) => this.data.value(`level ${i}`, this.row) + state.electrons * potential);
  }

  draw() {
    const { data, states } = this;
    const potential = this.chosen ?? this.limiting;
    const she = data.sheShift === null ? "" : `, ${number(potential + data.sheShift, 3)} V vs SHE`;
    byId("potential").value = potential;
    byId("potential-value").value = `${number(potential, 3)} V vs RHE${she}`;

    const [levels, atZero] = [this.levels(potential), this.levels(0)];
    const y = verticalScale([...levels, ...atZero, ...this.levels(this.limiting)]);
    const pitch = (FRAME.right - FRAME.left) / states.length;
    const x = (position) => FRAME.left + (position + 0.5) * pitch;
    const line = (kind, from, to, start, end = start) =>
      shape("line", { class: kind, x1: x(from), x2: x(to), y1: y(start), y2: y(end) });
    const rises = levels.slice(1).map((level, i) => level - levels[i]);
    const origins = states.map((state) => state.species.map((s) => data.origin(`energy ${s}`, this.row)).find(Boolean));
    const step = data.value("limiting_step_number", this.row);
    const ghost = atZero.map((level, i) => `${x(i - 0.3)},${y(level)} ${x(i + 0.3)},${y(level)}`);

    byId("diagram").replaceChildren(
      shape("rect", { class: "band", x: x(step - 0.7), width: 0.4 * pitch, y: 18, height: FRAME.bottom - 8 }),
      shape("text", { class: "limiting", x: x(step - 0.5), y: 12 }, "limiting step"),
      ...axis(y),
      shape("polyline", { class: "ghost", points: ghost.join(" ") }),
      ...rises.map((rise, i) =>
        line(rise > LEVEL_TOLERANCE ? "link uphill" : "link", i + 0.3, i + 0.7, levels[i], levels[i + 1]),
      ),
      ...levels.flatMap((level, i) => [
        line(`level ${LEVEL_STYLES[origins[i]] ?? ""}`, i - 0.3, i + 0.3, level),
        shape("text", { class: "value", x: x(i), y: y(level) - 8 }, number(level, 2)),
        shape("text", { class: "state", x: x(i), y: FRAME.bottom + 28 }, ...data.typeset(states[i].label, lowered)),
      ]),
    );
    byId("diagram-note").textContent = diagramNote(rises, origins);
  }
}

function lowered(count) {
  return shape("tspan", { "baseline-shift": "-0.25em", "font-size": "75%" }, count);
}

/** Return a function from eV to the drawing's height, with round `ticks` as a property. */
function verticalScale(levels) {
  const low = Math.min(...levels, -0.1);
  const high = Math.max(...levels, 0.1);
  const scale = (level) => FRAME.bottom - ((level - low) / (high - low)) * (FRAME.bottom - FRAME.top);
  scale.ticks = roundTicks(low, high, 6);
  return scale;
}

function roundTicks(low, high, most) {
  const decade = 10 ** Math.floor(Math.log10((high - low) / most));
  const spacing = decade * [1, 2, 5, 10].find((factor) => factor * decade >= (high - low) / most);
  const first = Math.ceil(low / spacing);
  return Array.from({ length: Math.floor(high / spacing) - first + 1 }, (_, i) => (first + i) * spacing);
}

function axis(y) {
  const middle = (FRAME.top + FRAME.bottom) / 2;
  return [
    shape("text", { transform: `translate(12 ${middle}) rotate(-90)` }, "Free energy (eV)"),
    ...y.ticks.flatMap((tick) => [
      shape("line", { class: "grid", x1: FRAME.left, x2: FRAME.right, y1: y(tick), y2: y(tick) }),
      shape("text", { class: "tick", x: FRAME.left - 6, y: y(tick) + 4 }, number(tick, null)),
    ]),
  ];
}

function diagramNote(rises, origins) {
  const uphill = rises.filter((rise) => rise > LEVEL_TOLERANCE).length;
  const worst = `${number(Math.max(...rises), 2)} eV`;
  const few = ["No step is uphill", `One step is uphill, by ${worst},`];
  const verdict = few[uphill] ?? `${uphill} steps are uphill, by up to ${worst},`;
  const dashed = origins.includes("estimated") ? " A dashed level is an estimate." : "";
  const dotted = origins.includes("predicted") ? " A dotted level is a prediction." : "";
  return `${verdict} at this potential. The grey line is at 0 V.${dashed}${dotted}`;
}
