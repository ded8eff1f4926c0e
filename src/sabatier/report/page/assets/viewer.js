// One structure in 3D, drawn by plotly.js.

// In Å. A cell is repeated until it is this wide, so that a site is seen with its surroundings.
const VIEW_WIDTH = 12;
const SPHERE_ROWS = 10;
const AXES = ["x", "y", "z"];

// One mesh that holds a ball for each atom of an element.
function spheres(atoms, symbol, radius, color) {
  const mesh = { type: "mesh3d", color, hoverinfo: "text", text: [], x: [], y: [], z: [], i: [], j: [], k: [] };
  const around = 2 * SPHERE_ROWS;
  for (const { index, place } of atoms) {
    const first = mesh.x.length;
    const corner = (row, step) => first + row * around + (step % around);
    for (let row = 0; row <= SPHERE_ROWS; row++) {
      for (let step = 0; step < around; step++) {
        const [down, turn] = [row, step].map((n) => (Math.PI * n) / SPHERE_ROWS);
        const direction = [Math.sin(down) * Math.cos(turn), Math.sin(down) * Math.sin(turn), Math.cos(down)];
        AXES.forEach((axis, n) => mesh[axis].push(place[n] + radius * direction[n]));
        mesh.text.push(`${symbol}${index}`);
        if (row === SPHERE_ROWS) continue;
        mesh.i.push(corner(row, step), corner(row, step));
        mesh.j.push(corner(row + 1, step), corner(row + 1, step + 1));
        mesh.k.push(corner(row + 1, step + 1), corner(row, step + 1));
      }
    }
  }
  const lighting = { ambient: 0.5, diffuse: 0.6, specular: 0.15, vertexnormalsepsilon: 0, facenormalsepsilon: 0 };
  return { ...mesh, lighting, lightposition: { x: 0, y: 0, z: -1e5 } }; // from behind the reader
}

// The same scale on each axis keeps the balls round. A fixed `uirevision` keeps the reader's point of view.
function sceneOf(meshes) {
  const scene = { aspectmode: "manual", aspectratio: {}, uirevision: "kept" };
  scene.camera = { eye: { x: 0, y: -1.6, z: 1.2 }, projection: { type: "orthographic" } };
  const ranges = AXES.map((axis) => {
    const values = meshes.flatMap((mesh) => mesh[axis]);
    return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  });
  const diagonal = Math.hypot(...ranges.map(([low, high]) => high - low));
  ranges.forEach(([low, high], n) => {
    scene[`${AXES[n]}axis`] = { visible: false, showspikes: false, range: [low, high] };
    scene.aspectratio[AXES[n]] = (3 * (high - low)) / diagonal;
  });
  return { scene, margin: { l: 0, r: 0, t: 0, b: 0 } };
}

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
    if (!(this.hasWebGL ??= Boolean(document.createElement("canvas").getContext("webgl")))) {
      this.node.textContent = "This browser has no WebGL, which the structures need.";
      return;
    }
    const atoms = this.atoms(state);
    const traces = [...new Set(state.numbers)].map((number) =>
      spheres(atoms.filter((atom) => atom.element === number), ...this.elements[number]),
    );
    Plotly.react(this.node, traces, sceneOf(traces), { displayModeBar: false, responsive: true });
    this.node.dataset.atoms = atoms.length;
  }

  atoms({ numbers, positions, vectors }) {
    let shifts = [[0, 0, 0]];
    for (const vector of vectors) {
      const count = Math.max(1, Math.round((100 * VIEW_WIDTH) / Math.hypot(...vector)));
      const copies = Array.from({ length: count }, (_, n) => n);
      shifts = shifts.flatMap((shift) => copies.map((n) => shift.map((value, axis) => value + n * vector[axis])));
    }
    return shifts.flatMap((shift) =>
      numbers.map((element, index) => ({
        element,
        index,
        place: shift.map((value, axis) => (value + positions[3 * index + axis]) / 100),
      })),
    );
  }
}
