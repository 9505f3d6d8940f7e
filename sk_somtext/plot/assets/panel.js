// The panel beside the map: an overview, a unit, the matches of a search, or one document.

const PAGE_OF_ROWS = 40;

const note = (...children) => element("p", { className: "note" }, ...children);
const notice = (...children) => element("p", { className: "notice" }, ...children);
const action = (label, onclick) => element("button", { className: "link", onclick }, label);
const section = (label) => element("h3", {}, label);
const unitName = (unit) =>
  unit === OFF_MAP
    ? "Not on the map"
    : map.units[unit].words.slice(0, 3).join(" · ") || `Unit at ${placeOf(unit)}`;
const listOf = (words) => words.flatMap((word, i) => [i && ", ", written("bdi", {}, word)]);

class Panel {
  /** `documents` has a list for each field, in the order of the units. `go` changes what is shown. */
  constructor(documents, go) {
    Object.assign(this, { documents, go });
    this.unitOf = map.units.flatMap(({ listed }, unit) => Array(listed).fill(unit));
  }

  contents({ unit, row, found }) {
    if (row !== null) return this.document(row, found);
    if (unit !== null) return this.unit(unit, found);
    return found ? this.matches(found) : this.overview();
  }

  overview() {
    const { size } = map.units[OFF_MAP];
    const bySize = [...gridUnits.keys()]
      .filter((unit) => map.units[unit].size)
      .sort((a, b) => map.units[b].size - map.units[a].size);
    return [
      element("h2", {}, "Similar documents lie together"),
      element(
        "p",
        {},
        "Each tile is a unit: a group of documents, named by their words. Choose one to read them, or type words to see where they occur.",
      ),
      map.classes.length &&
        note(
          "Shaded by class, a unit has the colour of its commonest one, and is paler the more it is mixed. Its bar shows the mix.",
        ),
      this.leftOut(),
      size &&
        note(
          action(`${counted(size, "document")} not on the map`, () => this.go({ unit: OFF_MAP })),
        ),
      section("Largest units"),
      this.unitList(bySize.slice(0, 6), (unit) => counted(map.units[unit].size, "document")),
      section("Keys"),
      note(
        "Arrows move on the map, and Enter opens a unit. + and − zoom, and 0 shows it all. / finds words, and Esc goes back.",
      ),
    ];
  }

  leftOut() {
    const listed = this.unitOf.length;
    const fewer =
      listed < map.size &&
      `This page lists and searches ${number(listed)} of the ${number(map.size)} documents, the most typical of each unit. Sizes, words and classes count them all. `;
    const shorter =
      map.textLimit &&
      `Texts are shown up to their first ${number(map.textLimit)} characters, but all of their words can be found.`;
    return (
      (fewer || shorter) && element("p", { className: "notice", id: "left-out" }, fewer, shorter)
    );
  }

  unitList(units, describe) {
    const item = (unit) =>
      element(
        "button",
        { onclick: () => this.go({ unit }) },
        written("span", { className: "title" }, unitName(unit)),
        element("span", { className: "note" }, describe(unit)),
      );
    return element(
      "ul",
      {},
      units.map((unit) => element("li", {}, item(unit))),
    );
  }

  unit(unit, found) {
    const { words, size, listed, mix } = map.units[unit];
    const rows = (found?.rows ?? [...this.unitOf.keys()]).filter(
      (row) => this.unitOf[row] === unit,
    );
    const share = ([kind, n]) =>
      element(
        "span",
        {},
        swatch(kind),
        written("bdi", {}, map.classes[kind].name),
        ` ${percent(n / size)}`,
      );
    const word = (query) =>
      element("button", { title: "Find this word", onclick: () => this.go({ query }) }, query);
    return [
      action(found ? "← All matches" : "← Overview", () => this.go({ unit: null })),
      written("h2", {}, unitName(unit)),
      note(
        counted(size, "document"),
        unit === OFF_MAP ? " without any of the map's terms" : ` at ${placeOf(unit)}`,
      ),
      words.length && written("div", { className: "words" }, words.map(word)),
      mix.length && mixBar(map.units[unit]),
      mix.length &&
        element(
          "div",
          { className: "shares" },
          mix.slice(0, 6).map(share),
          mix.length > 6 && `and ${mix.length - 6} more`,
        ),
      listed < size && notice(`This page lists the ${number(listed)} most typical of them.`),
      found &&
        note(
          `${counted(rows.length, "document")} here with your words. `,
          action("Show all", () => this.go({ query: "", unit })),
        ),
      rows.length && unit !== OFF_MAP && section("Most typical first"),
      ...this.documentList(rows, found),
    ];
  }

  matches(found) {
    const { rows, counts, missing, begun, forms } = found;
    const units = [...counts.keys()]
      .filter((unit) => counts[unit])
      .sort((a, b) => counts[b] - counts[a]);
    const unlisted = this.unitOf.length < map.size;
    const crowdedFirst = [...rows].sort((a, b) => counts[this.unitOf[b]] - counts[this.unitOf[a]]);
    const where = units.filter((unit) => unit !== OFF_MAP).length;
    return [
      element(
        "h2",
        {},
        rows.length
          ? counted(rows.length, "document") + (where ? ` in ${counted(where, "unit")}` : "")
          : "No documents",
      ),
      missing.length
        ? note("Not found: ", listOf(missing))
        : note(
            begun ? "Words that begin so: " : "Looked for: ",
            listOf(forms.slice(0, 12)),
            forms.length > 12 && ` and ${number(forms.length - 12)} more`,
          ),
      unlisted &&
        notice(
          `Only the ${number(this.unitOf.length)} listed documents of ${number(map.size)} were searched.`,
        ),
      units.length > 1 && section("Units with the most"),
      units.length > 1 &&
        this.unitList(
          units.slice(0, 3),
          (unit) => `${number(counts[unit])} of ${counted(map.units[unit].listed, "document")}`,
        ),
      rows.length && section("Documents"),
      ...this.documentList(crowdedFirst, found),
    ];
  }

  /** Give a document's title, and its text without that. By default it is the first line or sentence. */
  titleAndRest(row) {
    const [given, text] = [this.documents.titles?.[row], this.documents.texts[row]];
    if (given)
      return {
        title: given,
        rest: `${text}\n`.startsWith(`${given}\n`) ? text.slice(given.length) : text,
      };
    if (!text) return { title: `Document ${this.documents.positions[row]}`, rest: "" };
    const [whole] =
      text.match(/^.{1,120}(?=[\r\n]|$)|^.{20,120}?(?:[.!?؟।](?=\s)|[。！？])/u) ?? [];
    if (whole) return { title: whole, rest: text.slice(whole.length) };
    const [start] = text.match(/^.{40,80}(?=\s)|^.{0,60}/u);
    return { title: `${start} …`, rest: text.slice(start.length), broken: true };
  }

  classOf(row) {
    const kind = this.documents.classes?.[row];
    return kind !== undefined && [swatch(kind), written("bdi", {}, map.classes[kind].name)];
  }

  documentList(rows, found) {
    const list = element("ol", { id: "documents" });
    const more = action("Show more", () => extend()[0].firstChild.focus());
    const extend = () => {
      const items = rows
        .slice(list.children.length, list.children.length + PAGE_OF_ROWS)
        .map((row) => this.listItem(row, found));
      list.append(...items);
      more.hidden = list.children.length === rows.length;
      return items;
    };
    extend();
    return [list, more];
  }

  listItem(row, found) {
    const { title, rest } = this.titleAndRest(row);
    const at = found ? rest.search(found.pattern) : 0;
    const from = at > 40 ? at - 30 + rest.slice(at - 30, at).search(/\s|[^]{12}$/u) : 0;
    const snippet = (from ? "… " : "") + rest.slice(from, from + 240).trim();
    const kind = this.classOf(row);
    const button = element(
      "button",
      { id: `row-${row}`, onclick: () => this.go({ row }) },
      written("span", { className: "title" }, marked(title, found?.pattern)),
      snippet && written("span", { className: "snippet" }, marked(snippet, found?.pattern)),
      kind && element("span", { className: "note" }, kind),
    );
    return element("li", {}, button);
  }

  document(row, found) {
    const { texts, lengths, links, positions, similarities } = this.documents;
    const [unit, text, link, kind] = [
      this.unitOf[row],
      texts[row],
      links?.[row],
      this.classOf(row),
    ];
    const { title, rest, broken } = this.titleAndRest(row);
    const body = broken ? text : rest.trim();
    const cut = map.textLimit && lengths[row] > map.textLimit;
    const unseen = found && text.search(found.pattern) < 0;
    return [
      action("← Back", () => this.go({ row: null })),
      written("h2", {}, marked(title, found?.pattern)),
      note(
        kind,
        kind && " · ",
        `Document ${positions[row]}`,
        unit !== OFF_MAP && ` · similarity ${(similarities[row] / 100).toFixed(2)} to its unit`,
      ),
      note(
        "In ",
        written("button", { className: "link", onclick: () => this.go({ unit }) }, unitName(unit)),
      ),
      link &&
        element(
          "p",
          {},
          element(
            "a",
            { href: link, title: link, target: "_blank", rel: "noopener noreferrer" },
            "Open the original",
          ),
        ),
      body &&
        written("div", { className: "text" }, marked(body + (cut ? " …" : ""), found?.pattern)),
      cut &&
        notice(
          `This is the start of a text of ${counted(lengths[row], "character")}.`,
          unseen && " Your words come later in it.",
        ),
    ];
  }
}
