// The table of all catalysts. Only one page of it is ever in the document.

const PAGE_ROWS = 15;

class Table {
  constructor(data) {
    this.data = data;
    this.columns = [...data.columns.values()].filter((column) => column.heading);
    this.order = Uint32Array.from({ length: data.size }, (_, row) => row);
    this.selected = null;
    byId("table").tHead.append(element("tr", {}, ...this.columns.map((column) => this.heading(column))));
    byId("table").tHead.rows[0].cells[0].setAttribute("aria-sort", "ascending");
    byId("search").addEventListener("input", () => this.search());
    byId("previous").addEventListener("click", () => this.show(this.page - 1));
    byId("next").addEventListener("click", () => this.show(this.page + 1));
    this.search();
  }

  heading(column) {
    const title = this.data.typeset(column.heading);
    const button = element("button", { type: "button" }, ...title, element("small", {}, column.unit));
    const cell = element("th", { scope: "col", class: column.labels ? "" : "number" }, button);
    cell.addEventListener("click", () => {
      const descending = cell.getAttribute("aria-sort") === "ascending";
      for (const other of cell.parentNode.cells) other.removeAttribute("aria-sort");
      cell.setAttribute("aria-sort", descending ? "descending" : "ascending");
      this.sort(column, descending ? -1 : 1);
    });
    return cell;
  }

  /** Empty cells come last either way, and equal ones keep the order of the ranking. */
  sort(column, direction) {
    const keys = column.sortKeys().map((key) => (Number.isNaN(key) ? Infinity : direction * key));
    this.order.sort((a, b) => keys[a] - keys[b] || a - b);
    this.search();
  }

  /** Keep the rows that hold every word, each in any column of text. */
  search() {
    const texts = this.columns.filter((column) => column.labels);
    this.rows = this.order;
    for (const word of searchable(byId("search").value).split(/\s+/).filter(Boolean)) {
      const tests = texts.map((column) => column.holding(word));
      this.rows = this.rows.filter((row) => tests.some((holds) => holds(row)));
    }
    this.show(0);
  }

  show(page) {
    this.page = page;
    const start = page * PAGE_ROWS;
    const rows = [...this.rows.subarray(start, start + PAGE_ROWS)];
    byId("table").tBodies[0].replaceChildren(...rows.map((row) => this.line(row)));
    const [first, last, all] = [start + 1, start + rows.length, this.rows.length].map((n) => n.toLocaleString("en"));
    byId("count").textContent = rows.length ? `${first} to ${last} of ${all}` : "No catalyst matches";
    byId("previous").disabled = page === 0;
    byId("next").disabled = start + PAGE_ROWS >= this.rows.length;
  }

  line(row) {
    const line = element("tr", { "data-row": row }, ...this.columns.map((column) => this.cell(column, row)));
    line.classList.toggle("unranked", Number.isNaN(this.data.value("rank", row)));
    line.classList.toggle("selected", row === this.selected);
    return line;
  }

  cell(column, row) {
    const text = column.text(row);
    if (column.key === "catalyst") {
      const button = element("button", { type: "button", class: "pick", title: text }, ...this.data.typeset(text));
      return element("th", { scope: "row" }, button);
    }
    if (column.labels) return element("td", { title: text }, ...this.data.typeset(text));
    const origin = this.data.origin(column.key, row);
    if (origin) return element("td", { class: "number estimate", title: origin }, ORIGIN_MARKS[origin] + text);
    return element("td", { class: "number" }, text);
  }
}
