// One structure in 3D, drawn by 3Dmol.js.

// In Å. A cell is repeated until it is this wide, so that a site is seen with its surroundings.
const VIEW_WIDTH = 12;
const TILT = -55;

class Viewer {
  constructor(elements) {
    this.elements = elements;
    this.node = byId("viewer");
    // WebGL is slow to start, so it waits until the reader comes here.
    new IntersectionObserver((entries) => {
      this.inView = entries.at(-1).isIntersecting;
      this.draw();
    }).observe(this.node);
  }

  show(state) {
    this.waiting = state;
    const keys = [...new Set(state.numbers)].map((number) => {
      const [symbol, , colour] = this.elements[number];
      return element("span", { class: "atom", style: `--colour: ${colour}` }, symbol);
    });
    byId("atoms").replaceChildren(...keys);
    this.draw();
  }

  draw() {
    const state = this.waiting;
    if (!this.inView || !state) return;
    this.waiting = null;
    if (!(this.scene ??= this.open())) return;
    const atoms = this.atoms(state);
    this.scene.removeAllModels();
    const model = this.scene.addModel();
    model.addAtoms(atoms);
    for (const number of new Set(state.numbers)) {
      const [elem, radius, color] = this.elements[number];
      model.setStyle({ elem }, { sphere: { radius: 1.04 * radius, color } });
    }
    const name = (atom) => (this.node.title = `${atom.elem}${atom.number}`);
    model.setHoverable({}, true, name, () => (this.node.title = ""));
    this.scene.zoomTo().zoom(1.45).render();
    this.node.dataset.atoms = atoms.length;
  }

  open() {
    if (!document.createElement("canvas").getContext("webgl")) {
      this.node.textContent = "This browser has no WebGL, which the structures need.";
      return false;
    }
    const scene = $3Dmol.createViewer(this.node, { backgroundColor: "white", orthographic: true, antialias: true });
    scene.setViewStyle({ style: "outline", color: "#1c2530", width: 0.04 });
    scene.setHoverDuration(50);
    return scene.rotate(TILT, "x");
  }

  atoms({ numbers, positions, vectors }) {
    let shifts = [[0, 0, 0]];
    for (const vector of vectors) {
      const count = Math.max(1, Math.round((100 * VIEW_WIDTH) / Math.hypot(...vector)));
      const copies = Array.from({ length: count }, (_, n) => n);
      shifts = shifts.flatMap((shift) => copies.map((n) => shift.map((value, axis) => value + n * vector[axis])));
    }
    return shifts.flatMap((shift) =>
      numbers.map((number, i) => {
        const [x, y, z] = shift.map((value, axis) => (value + positions[3 * i + axis]) / 100);
        return { elem: this.elements[number][0], number: i, x, y, z };
      }),
    );
  }
}
