// What the reader has chosen, and keeping the map and the panel in step with it.

const state = { unit: null, row: null, found: null, kind: null };
const grid = new Grid(byId("board"));
const viewport = new Viewport(byId("view"), grid, (unit) => go({ unit }));
let panel, index;
let behind = null; // the list that a document was opened from, to go back to the same place

function shade() {
  const way = state.found ? "matches" : byId("shade").value;
  const { lookOf, legend } = {
    matches: () => byMatches(state.found.counts),
    class: () => byClass(state.kind, chooseClass),
    size: bySize,
    distance: byDistance,
  }[way]();
  grid.board.classList.toggle("by-class", way === "class" && state.kind === null);
  grid.paint(lookOf);
  byId("legend").replaceChildren(...legend);
}

function chooseClass(kind) {
  const pressed = kind ?? state.kind;
  state.kind = kind;
  shade();
  byId(`class-${pressed}`).focus();
}

function find(query) {
  const found = query.trim() ? index.search(query) : null;
  if (found) {
    found.counts = map.units.map(() => 0);
    for (const row of found.rows) found.counts[panel.unitOf[row]]++;
  }
  return found;
}

/** Show a query's matches, a unit or a document. What is not named closes, if it lies deeper. */
function go({ query, unit, row }) {
  if (!panel) return;
  const box = byId("panel");
  const hadFocus = box.contains(document.activeElement);
  if (query !== undefined) {
    if (byId("query").value !== query) byId("query").value = query;
    Object.assign(state, { found: find(query), unit: null });
    shade();
  }
  if (unit !== undefined) state.unit = unit;
  const left = state.row;
  state.row = row ?? null;
  const shown = state.row === null ? state.unit : panel.unitOf[state.row];
  grid.select(shown);
  if (shown !== null && shown !== OFF_MAP) viewport.moveCursor(shown);
  box.classList.toggle("reading", state.row !== null);
  if (row === null) {
    box.replaceChildren(...behind.children);
    box.scrollTop = behind.scrollTop;
    byId(`row-${left}`).focus({ preventScroll: true });
    return;
  }
  behind = { children: [...box.children], scrollTop: box.scrollTop };
  box.replaceChildren(...panel.contents(state).filter(Boolean));
  box.scrollTop = 0;
  byId("announcer").textContent = box.querySelector("h2").textContent;
  if (hadFocus) box.focus({ preventScroll: true });
}

function goBack() {
  if (state.row !== null) return go({ row: null });
  go(state.unit === null ? { query: "" } : { unit: null });
  byId("view").focus({ preventScroll: true });
}

if (!map.classes.length) byId("shade").options[0].remove();
byId("legend").classList.toggle("tall", map.classes.length > 12);
byId("summary").textContent =
  `${counted(map.size, "document")} in ${map.rows} × ${map.columns} units`;
byId("shade").onchange = () => (state.found ? go({ query: "", unit: state.unit }) : shade());
byId("query").oninput = ({ target }) => go({ query: target.value });
byId("query").onfocus = () => setTimeout(() => index.prepare());
document.onkeydown = (event) => {
  if (event.isComposing || event.ctrlKey || event.metaKey) return;
  if (event.key === "Escape") goBack();
  else if (event.target !== byId("query") && event.key === "/") byId("query").select();
  else if (event.target === byId("query") && event.key === "Enter") byId("panel").focus();
  else return;
  event.preventDefault();
};
shade();

const [documents, words, postings] = await Promise.all([
  unpack("documents").json(),
  unpack("words").text(),
  unpack("postings").arrayBuffer(),
]);
documents.texts = await unpack("texts").json();
panel = new Panel(documents, go);
index = new WordIndex(words, new Uint8Array(postings), documents.texts.length);
go({});
byId("query").disabled = false;
