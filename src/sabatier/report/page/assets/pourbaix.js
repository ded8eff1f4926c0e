// The Pourbaix diagram of the selected catalyst. Python gives each state as a plane over pH and potential.

const MAP = { left: 52, right: 474, top: 8, bottom: 306 };

class Pourbaix {
  constructor(data) {
    this.data = data;
    Object.assign(this, data.pourbaix);
  }

  /** Return the states that are known for one catalyst, each with its own plane. */
  statesOf(row) {
    const { data } = this;
    const metal = data.text("site metal", row);
    return this.states[Object.hasOwn(this.states, metal) ? metal : ""].flatMap((state) => {
      const own = state.column ? state.factor * data.value(state.column, row) : 0;
      if (Number.isNaN(own) || data.value(`doubted ${state.column}`, row)) return [];
      const label = state.label + (data.origin(state.column, row) ? "†" : "");
      return [{ ...state, label, plane: [state.plane[0], state.plane[1], state.plane[2] + own] }];
    });
  }

  show(row) {
    const { data } = this;
    const states = this.statesOf(row);
    const working = this.potential ?? data.value("limiting_potential", row);
    const marked = Math.abs(working) <= SLIDER_LIMIT;
    const volts = [...this.potentials, ...(marked ? [working - this.room, working + this.room] : [])];
    const [[acid, base], low, high] = [this.acidity, Math.min(...volts), Math.max(...volts)];
    const x = (ph) => MAP.left + ((ph - acid) / (base - acid)) * (MAP.right - MAP.left);
    const y = (volt) => MAP.bottom - ((volt - low) / (high - low)) * (MAP.bottom - MAP.top);
    const frame = [[acid, low], [base, low], [base, high], [acid, high]];
    const regions = states
      .map((state) => {
        const rivals = states.map((other) => state.plane.map((term, i) => term - other.plane[i]));
        return { ...state, ...measured(rivals.reduce(below, frame)) };
      })
      .filter(({ area }) => area > 0);
    const named = regions.filter(({ area }) => area > this.leastNamed * (base - acid) * (high - low));

    byId("pourbaix-name").replaceChildren(...data.typeset(data.text("catalyst", row)));
    byId("pourbaix").replaceChildren(
      ...regions.map(({ corners, fill, label }) =>
        shape("polygon", { points: corners.map(([ph, volt]) => `${x(ph)},${y(volt)}`).join(" "), fill }, shape("title", {}, label)),
      ),
      ...this.water.map((volt) => shape("line", { class: "water", x1: MAP.left, x2: MAP.right, y1: y(volt), y2: y(volt) })),
      ...named.map(({ centre, width, label }) => {
        const transform = `translate(${x(centre[0])} ${y(centre[1])}) rotate(${width < this.narrow ? -90 : 0})`;
        return shape("text", { class: "region", y: 4, transform }, ...data.typeset(label, lowered));
      }),
      ...roundTicks(low, high, 7).map((volt) => shape("text", { class: "tick volts", x: MAP.left - 6, y: y(volt) + 4 }, number(volt, 1))),
      ...[0, 2, 4, 6, 8, 10, 12, 14].map((ph) => shape("text", { class: "tick", x: x(ph), y: MAP.bottom + 15 }, ph)),
      shape("text", { x: x(7), y: MAP.bottom + 32 }, "pH"),
      shape("text", { transform: `translate(12 ${(MAP.top + MAP.bottom) / 2}) rotate(-90)` }, "Potential (V vs RHE)"),
      ...(marked ? [shape("circle", { cx: x(this.ph), cy: y(working), r: 5.5 })] : []),
    );
    const leaves = states.some(({ column }) => column === "formation_energy");
    byId("pourbaix-note").textContent = [
      states.length === 1 ? "Nothing but the bare site is known." : "",
      marked ? `The dot is the working point, ${number(working, 2)} V at pH ${number(this.ph, null)}.` : "",
      leaves ? "In an orange region the atom is dissolved." : "Its dissolution was not assessed.",
    ].join(" ");
  }
}

/** Keep the part of a convex polygon where a plane is not positive. */
function below(corners, [perX, perY, offset]) {
  const height = ([x, y]) => perX * x + perY * y + offset;
  return corners.flatMap((corner, i) => {
    const last = corners.at(i - 1);
    const [from, to] = [height(last), height(corner)];
    const crossing = from * to < 0 ? [last.map((value, k) => value + ((corner[k] - value) * from) / (from - to))] : [];
    return to <= 0 ? [...crossing, corner] : crossing;
  });
}

function measured(corners) {
  const edges = corners.map((corner, i) => [corners.at(i - 1), corner]);
  const sum = (weight) => edges.reduce((total, [a, b]) => total + (weight(a, b) * (a[0] * b[1] - a[1] * b[0])) / 2, 0);
  const area = sum(() => 1);
  const across = corners.map(([x]) => x);
  const width = Math.max(...across) - Math.min(...across);
  return { corners, area, width, centre: [0, 1].map((k) => sum((a, b) => a[k] + b[k]) / (3 * area)) };
}
