// The units on the screen, and as many of their words as there is room for.

const MOST_LINES = 5;
const REGION_FONT = 12;
const SMALL_FONT = ["zh", "ja", "ko"].includes(map.language) ? 12 : 10; // their letters are dense
const ruler = document.createElement("canvas").getContext("2d");
const typeface = getComputedStyle(document.body).fontFamily;

/** Measure a word in multiples of the font's size. */
function widthOf(word, weight) {
  ruler.font = `${weight} 20px ${typeface}`;
  return Math.max(ruler.measureText(word).width / 20, 0.1);
}

const placeOf = (unit) => `row ${Math.floor(unit / map.columns)}, column ${unit % map.columns}`;

class Grid {
  constructor(board) {
    this.board = board;
    this.cells = gridUnits.map((unit, i) => this.makeCell(unit, i));
    for (let at = 0; at < OFF_MAP; at += map.columns) {
      board.append(
        element("div", { className: "row", role: "row" }, this.cells.slice(at, at + map.columns)),
      );
    }
    this.regions = board.appendChild(element("div", { ariaHidden: "true" }));
    const widths = gridUnits.flatMap(({ words }) =>
      words.slice(0, 1).map((word) => widthOf(word, 600)),
    );
    this.usualWidth = widths.sort((a, b) => a - b)[Math.floor(0.6 * widths.length)] ?? 4;
  }

  makeCell(unit, i) {
    const words = unit.words.slice(0, MOST_LINES);
    const [kind, n] = unit.mix[0] ?? [];
    const about = [
      words.join(", "),
      counted(unit.size, "document"),
      n && `${percent(n / unit.size)} ${map.classes[kind].name}`,
    ];
    return element(
      "div",
      {
        className: "unit",
        id: `unit-${i}`,
        role: "gridcell",
        title: about.filter(Boolean).join("\n"),
      },
      words.map((word, line) =>
        written("b", { style: { "--em": widthOf(word, line ? 400 : 600) } }, word),
      ),
      element("small"),
      n && mixBar(unit),
    );
  }

  /** Give each unit a colour and a caption. A faint unit is one that holds nothing of interest. */
  paint(lookOf) {
    this.cells.forEach((cell, i) => {
      const { colour, caption, faint = false } = lookOf(gridUnits[i], i);
      cell.style.background = colour;
      cell.classList.toggle("faint", faint);
      cell.querySelector("small").textContent = caption;
    });
  }

  select(unit) {
    this.cells.forEach((cell, i) => (cell.ariaSelected = i === unit));
  }

  /** Lay the units out at this many pixels each. */
  resize(width, height) {
    const font = clamp(
      4 + 0.55 * Math.min(width / (this.usualWidth + 1), height / 4.2),
      SMALL_FONT,
      17,
    );
    const bar = map.classes.length ? Math.round(clamp(height / 15, 3, 9)) : 0;
    const legible = width >= 0.85 * SMALL_FONT * this.usualWidth + 4;
    const room = legible ? Math.max(Math.floor((height - bar - 4) / (1.16 * font)), 0) : 0;
    const roomy = room > 3;
    this.board.dataset.lines = Math.min(room - roomy, MOST_LINES);
    this.board.classList.toggle("roomy", roomy);
    const sizes = { "--w": width, "--h": height, "--font": font, "--bar": bar };
    for (const [name, size] of Object.entries(sizes))
      this.board.style.setProperty(name, `${size}px`);
    this.regions.replaceChildren(...(room ? [] : this.nameRegions(width, height)));
  }

  /** Where units are too small for words, name blocks of them by the word that weighs most. */
  nameRegions(width, height) {
    const across = Math.max(
      Math.floor((map.columns * width) / (REGION_FONT * (this.usualWidth + 1.6))),
      1,
    );
    const down = Math.max(Math.floor((map.rows * height) / (3 * REGION_FONT)), 1);
    const votes = Array.from({ length: across * down }, () => new Map());
    gridUnits.forEach(({ words, size }, unit) => {
      const x = Math.floor((((unit % map.columns) + 0.5) * across) / map.columns);
      const y = Math.floor(((Math.floor(unit / map.columns) + 0.5) * down) / map.rows);
      const block = votes[y * across + x];
      words.forEach((word, rank) => block.set(word, (block.get(word) ?? 0) + size / (rank + 2)));
    });
    const room = (map.columns * width) / across - 6;
    const fontOf = (word) => Math.min(REGION_FONT, room / widthOf(word, 600));
    return votes.flatMap((block, i) => {
      const [word] =
        [...block].sort((a, b) => b[1] - a[1]).find(([word]) => fontOf(word) >= 9.5) ?? [];
      if (!word) return [];
      const left = `${(100 * ((i % across) + 0.5)) / across}%`;
      const top = `${(100 * (Math.floor(i / across) + 0.5)) / down}%`;
      return written(
        "span",
        { className: "region", style: { left, top, "font-size": `${fontOf(word)}px` } },
        word,
      );
    });
  }
}
