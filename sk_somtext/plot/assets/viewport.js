// Moving over the map: by mouse, by fingers and by keys.

const WIDEST_UNIT = 260;
const ZOOM_STEP = 1.5;

class Viewport {
  /** `open(unit)` is called when the reader chooses a unit. */
  constructor(view, grid, open) {
    Object.assign(this, { view, grid, open, zoom: 1, pointers: new Map() });
    this.moveCursor(0);
    this.layOut();
    new ResizeObserver(() => this.layOut()).observe(view);
    view.onpointerdown = (event) => this.press(event);
    view.onpointermove = (event) => this.drag(event);
    view.onpointerup =
      view.onpointercancel =
      view.onpointerleave =
        (event) => this.pointers.delete(event.pointerId);
    view.onclick = (event) => this.click(event);
    view.onkeydown = (event) => this.key(event);
    view.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    byId("zoom-in").onclick = () => this.zoomAtCursor(ZOOM_STEP);
    byId("zoom-out").onclick = () => this.zoomAtCursor(1 / ZOOM_STEP);
    byId("zoom-fit").onclick = () => this.zoomAtCursor(0);
  }

  layOut() {
    if (!this.view.clientWidth || !this.view.clientHeight) return; // hidden, as in a folded cell
    const tallest = this.view.clientHeight / map.rows;
    const width = Math.min(this.view.clientWidth / map.columns, 2 * tallest, WIDEST_UNIT);
    this.zoom = clamp(this.zoom, 1, WIDEST_UNIT / width);
    const whole = (size) => Math.max(Math.floor(this.zoom * size), 1); // or the gaps are uneven
    this.grid.resize(whole(width), whole(Math.min(tallest, 1.1 * width)));
  }

  /** Zoom, and keep the point of the map that is at (x, y) on the screen in its place. */
  zoomAt(factor, x, y) {
    const before = this.grid.board.getBoundingClientRect();
    this.zoom *= factor;
    this.layOut();
    const after = this.grid.board.getBoundingClientRect();
    this.view.scrollBy(
      after.x + ((x - before.x) * after.width) / before.width - x,
      after.y + ((y - before.y) * after.height) / before.height - y,
    );
  }

  /** Zoom round the unit that the reader is at, if it is in sight, and else round the middle. */
  zoomAtCursor(factor) {
    const [cell, view] = [this.grid.cells[this.cursor], this.view].map((e) =>
      e.getBoundingClientRect(),
    );
    const inSight =
      cell.right > view.x && cell.x < view.right && cell.bottom > view.y && cell.y < view.bottom;
    const chosen =
      inSight &&
      (this.grid.cells[this.cursor].ariaSelected === "true" || this.view.matches(":focus-visible"));
    const { x, y, width, height } = chosen ? cell : view;
    this.zoomAt(factor, x + width / 2, y + height / 2);
    if (chosen) this.moveCursor(this.cursor);
  }

  /** Put the keyboard's cursor on a unit, and bring that into sight. */
  moveCursor(unit) {
    this.grid.cells[this.cursor]?.classList.remove("cursor");
    this.cursor = unit;
    this.grid.cells[unit].classList.add("cursor");
    this.view.setAttribute("aria-activedescendant", `unit-${unit}`);
    // scrollIntoView would scroll a notebook too.
    const [cell, view] = [this.grid.cells[unit], this.view].map((e) => e.getBoundingClientRect());
    this.view.scrollBy(
      Math.min(cell.x - view.x, 0) || Math.max(cell.right - view.right, 0),
      Math.min(cell.y - view.y, 0) || Math.max(cell.bottom - view.bottom, 0),
    );
  }

  press(event) {
    if (event.button) return;
    if (!this.pointers.size) this.travelled = 0;
    this.pointers.set(event.pointerId, event);
  }

  drag(event) {
    const last = this.pointers.get(event.pointerId);
    if (!last) return;
    this.pointers.set(event.pointerId, event);
    const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    this.travelled += apart(event, last);
    if (this.dragged) this.view.setPointerCapture(event.pointerId);
    const other = [...this.pointers.values()].find((pointer) => pointer !== event);
    if (other)
      this.zoomAt(apart(event, other) / (apart(last, other) || 1), other.clientX, other.clientY);
    else this.view.scrollBy(last.clientX - event.clientX, last.clientY - event.clientY);
  }

  get dragged() {
    return this.travelled > 8;
  }

  click(event) {
    const unit = this.grid.cells.indexOf(event.target.closest(".unit"));
    if (unit >= 0 && !this.dragged) this.open(unit);
  }

  wheel(event) {
    if (window.parent !== window && !event.ctrlKey && !event.metaKey) return; // it scrolls the notebook
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 4 : 1);
    this.zoomAt(ZOOM_STEP ** -clamp(pixels / 150, -1, 1), event.clientX, event.clientY);
  }

  key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[
      event.key
    ];
    const factor = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP, 0: 0 }[event.key];
    if (step) {
      const row = clamp(Math.floor(this.cursor / map.columns) + step[0], 0, map.rows - 1);
      this.moveCursor(
        row * map.columns + clamp((this.cursor % map.columns) + step[1], 0, map.columns - 1),
      );
    } else if (factor !== undefined) this.zoomAtCursor(factor);
    else if (event.key === "Enter" || event.key === " ") this.open(this.cursor);
    else return;
    event.preventDefault();
  }
}
