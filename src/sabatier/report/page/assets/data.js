// The ranking, one array a column. A row is known by its position in the ranking.

const ORIGIN_MARKS = { estimated: "†", predicted: "‡" };

class Column {
  constructor({ values, labels = null, ...description }) {
    Object.assign(this, description, { labels });
    const scale = labels ? 1 : 10 ** (this.decimals ?? 0);
    this.values = new Float64Array(values.length);
    values.forEach((value, row) => (this.values[row] = value === null ? NaN : value / scale));
  }

  text(row) {
    const value = this.values[row];
    return this.labels ? this.labels[value] : number(value, this.decimals);
  }

  /** Return a number for each row to sort by, with NaN for an empty cell. */
  sortKeys() {
    if (!this.labels) return this.values;
    const { compare } = new Intl.Collator("en", { numeric: true });
    const order = [...this.labels.keys()].sort((a, b) => compare(this.labels[a], this.labels[b]));
    const places = new Float64Array(order.length);
    order.forEach((code, place) => (places[code] = this.labels[code] ? place : NaN));
    return this.values.map((code) => places[code]);
  }

  /** Return a test of whether a row's text holds `word`. */
  holding(word) {
    this.folded ??= this.labels.map(searchable);
    const found = this.folded.map((label) => label.includes(word));
    return (row) => found[this.values[row]];
  }
}

class Data {
  constructor({ columns, formula, ...rest }) {
    Object.assign(this, rest);
    this.formula = new RegExp(`(${formula})`);
    this.columns = new Map(columns.map((column) => [column.key, new Column(column)]));
  }

  /** Read the page's data, which are JSON or else the base64 of a zlib stream of it. */
  static async from(text) {
    if (text.startsWith("{")) return new Data(JSON.parse(text));
    const binary = atob(text);
    const bytes = new Uint8Array(binary.length).map((_, i) => binary.charCodeAt(i));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Data(await new Response(stream).json());
  }

  value(key, row) {
    return this.columns.get(key)?.values[row] ?? NaN;
  }

  text(key, row) {
    return this.columns.get(key)?.text(row) ?? "";
  }

  /** Say whether a column's number is "estimated" or "predicted"; a computed one gives nothing. */
  origin(key, row) {
    return Object.keys(ORIGIN_MARKS).find((origin) => this.value(`${origin} ${key}`, row));
  }

  typeset(text, lower) {
    return subscripted(text, this.formula, lower);
  }

  /** Name a catalyst, with its rank and limiting potential. */
  summary(row) {
    const rank = this.value("rank", row);
    const facts = [Number.isNaN(rank) ? "set apart" : `rank ${rank.toLocaleString("en")}`];
    if (!Number.isNaN(this.value("limiting_potential", row))) facts.push(`${this.text("limiting_potential", row)} V`);
    for (const origin of Object.keys(ORIGIN_MARKS)) {
      if (this.text(origin, row)) facts.push(`${this.text(origin, row)} ${origin}`);
    }
    return [element("b", {}, ...this.typeset(this.text("catalyst", row))), ` · ${facts.join(" · ")}`];
  }
}
