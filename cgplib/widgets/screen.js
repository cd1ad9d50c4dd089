// The panes of a widget: zoom, pan, pointing and selecting. screen.py sends the pictures.
// A "spot" is an invisible outline of a node, gene or wire: see Spot in display/shapes.py.

const PANE = `
  <div class="cgplib-view" tabindex="0" role="application" data-lm-suppress-shortcuts></div>
  <header data-lm-suppress-shortcuts>
    <b></b><output aria-live="polite"></output>
    <button value="-" aria-label="Zoom out" title="Zoom out (-, or Ctrl and the wheel)">−</button>
    <button value="+" aria-label="Zoom in" title="Zoom in (+, or Ctrl and the wheel)">+</button>
    <button value="f" title="Show the whole picture, or go back (F)">Fit</button>
    <button value="e" aria-label="Enlarge" title="Enlarge this pane, or go back (E)">□</button>
  </header>`;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STEP = 1.25; // of the zoom

const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const isAt = (spot, address, gene) => spot.dataset.address == address && spot.dataset.gene == gene;

function middle(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}

class Pane {
  zoom = "legible"; // or "whole", or a number
  at = null; // the address and gene that the arrow keys have reached
  handled = false; // once the user has moved the picture, only a new choice of gene moves it

  constructor(screen, model) {
    this.element = screen.appendChild(document.createElement("section"));
    this.element.innerHTML = PANE;
    this.view = this.element.firstElementChild;
    this.lightScope = () => (model.get("linked") ? screen : this.element);
    this.send = ({ address, gene }) => model.send({ pane: this.data.title, address: +address, gene });
    for (const button of this.element.querySelectorAll("button"))
      button.onclick = () => this.command(button.value);
    this.listen();
    new ResizeObserver(() => this.resize()).observe(this.element);
  }

  show(data, chosen) {
    if (data.svg != this.data?.svg) {
      const { scrollLeft, scrollTop } = this.view;
      this.view.innerHTML = data.svg; // Python has escaped every name in it
      this.data = data;
      this.resize();
      this.view.scrollTo(scrollLeft, scrollTop);
    }
    this.data = data;
    this.element.querySelector("b").textContent = this.view.ariaLabel = data.title;
    for (const spot of this.spots()) spot.classList.toggle("chosen", isAt(spot, ...chosen));
    // What to keep in sight: the chosen gene, or a marked node, or else the last output.
    const [gene] = this.spots(".chosen:not([data-source])");
    this.home = gene ?? this.spots("[data-marked]")[0] ?? this.spots('[data-gene=""]').at(-1);
    if (`${chosen}` != this.chosen || !this.handled) this.reveal(this.home);
    if (`${chosen}` != this.chosen && !this.view.matches(":focus")) this.at = null;
    this.chosen = `${chosen}`;
    if (this.view.matches(":focus-visible")) this.point(this.cursor());
  }

  spots(which = "") {
    return [...this.view.querySelectorAll(`[data-address]${which}`)];
  }

  // Zoom and pan

  resize() {
    const picture = this.view.firstElementChild;
    if (!picture || !this.view.offsetWidth) return;
    const { width, height } = picture.viewBox.baseVal;
    const [least, most] = this.data.zooms;
    const room = [this.view.offsetWidth - 2, this.view.offsetHeight - 2];
    this.whole = Math.min(room[0] / width, room[1] / height, most);
    const isFirst = !this.scale;
    this.scale = { whole: this.whole, legible: Math.max(least, this.whole) }[this.zoom] ?? this.zoom;
    picture.style.width = `${width * this.scale}px`;
    picture.style.height = `${height * this.scale}px`;
    this.element.classList.toggle("partial", this.scale > this.whole);
    if (isFirst) this.reveal(this.home);
  }

  zoomBy(factor, [x, y] = middle(this.view)) {
    const place = () => this.view.firstElementChild.getBoundingClientRect();
    const before = place();
    this.zoom = clamp(this.scale * factor, Math.min(this.whole, 0.5), 6);
    this.resize();
    const after = place(); // What was under (x, y) stays there.
    const grown = after.width / before.width;
    this.view.scrollBy(after.x + (x - before.x) * grown - x, after.y + (y - before.y) * grown - y);
  }

  reveal(spot) {
    if (!spot) return; // `scrollIntoView` would scroll the notebook too
    const [inner, outer] = [spot, this.view].map((each) => each.getBoundingClientRect());
    const beyond = (start, end) =>
      clamp(0, inner[end] + 30 - outer[end], inner[start] - 30 - outer[start]);
    this.view.scrollBy(beyond("left", "right"), beyond("top", "bottom"));
  }

  command(key) {
    if (key == "+" || key == "=") this.zoomBy(STEP);
    else if (key == "-") this.zoomBy(1 / STEP);
    else if (key == "0") this.zoom = "legible";
    else if (key == "f") this.zoom = this.zoom == "whole" ? "legible" : "whole";
    else if (key == "e") this.element.classList.toggle("enlarged");
    else return false;
    this.resize();
    return true;
  }

  // Pointing and selecting

  point(pointed) {
    const { address, gene } = pointed?.dataset ?? {};
    for (const spot of this.lightScope().querySelectorAll("[data-address]")) {
      const own = spot.dataset.address == address;
      spot.classList.toggle("lit", own || (!!pointed && spot.dataset.source == address));
      spot.classList.toggle("pointed", own && spot.dataset.gene == gene);
    }
  }

  cursor() {
    const stops = this.spots(":not([data-source])");
    return stops.find((spot) => this.at && isAt(spot, ...this.at)) ?? this.home ?? stops[0];
  }

  moveCursor([dx, dy]) {
    const stops = this.spots(":not([data-source])");
    const from = this.cursor();
    const [x, y] = middle(from);
    const distance = (spot) => {
      const [across, down] = [middle(spot)[0] - x, middle(spot)[1] - y];
      const ahead = across * dx + down * dy;
      return ahead > 2 ? ahead + 2 * Math.abs(across * dy + down * dx) : Infinity;
    };
    const nearest = stops.reduce((a, b) => (distance(b) < distance(a) ? b : a), from);
    // Genes read like text, so left and right go on to the next line.
    const to = dx && from.dataset.gene ? (stops[stops.indexOf(from) + dx] ?? from) : nearest;
    this.at = [to.dataset.address, to.dataset.gene];
    this.element.querySelector("output").textContent = to.getAttribute("aria-label");
    this.point(to);
    this.reveal(to);
  }

  press({ key, shiftKey }) {
    const [arrow, cursor] = [ARROWS[key], this.cursor()];
    if (arrow && cursor && !shiftKey) this.moveCursor(arrow);
    else if (arrow) this.view.scrollBy(60 * arrow[0], 60 * arrow[1]);
    else if (key == "Enter" && !shiftKey) cursor && this.send(cursor.dataset);
    else return this.command(key.toLowerCase());
    return true;
  }

  listen() {
    const view = this.view;
    const spotOf = (event) => event.target.closest("[data-address]");
    for (const type of ["pointerdown", "wheel", "keydown"])
      this.element.addEventListener(type, () => (this.handled = true), { capture: true, passive: true });
    let held; // the pointer's last place, while its button is down
    view.onpointerleave = view.onblur = () => this.point(null);
    view.onfocus = () => view.matches(":focus-visible") && this.point(this.cursor());
    view.onpointerdown = (event) => (held = event.target == view ? null : event);
    view.onpointermove = (event) => {
      if (!held || event.buttons != 1) return this.point(spotOf(event));
      const [dx, dy] = [held.x - event.x, held.y - event.y];
      if (!view.hasPointerCapture(event.pointerId) && Math.hypot(dx, dy) < 5) return;
      view.setPointerCapture(event.pointerId); // so the drag ends in no click on a spot
      this.view.scrollBy(dx, dy);
      held = event;
    };
    view.onpointerup = () => (held = null);
    view.onclick = (event) => {
      const spot = spotOf(event)?.dataset;
      if (!spot) return;
      this.at = [spot.address, spot.gene];
      this.send(spot);
    };
    view.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoomBy(STEP ** clamp(-event.deltaY / 50, -1, 1), [event.x, event.y]);
    };
    view.onkeydown = (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey || !this.press(event)) return;
      event.preventDefault();
      event.stopPropagation();
    };
  }
}

async function render({ model: view, el }) {
  const model = await view.widget_manager.get_model(view.get("screen_id"));
  const panes = [];
  el.classList.add("cgplib-screen");

  function update() {
    const all = model.get("panes");
    const [width, height] = [0, 1].map((k) => Math.max(...all.map(({ area }) => area[k] + area[k + 2])));
    el.style.setProperty("--height", height);
    while (panes.length > all.length) panes.pop().element.remove();
    all.forEach((data, k) => {
      panes[k] ??= new Pane(el, model);
      const [x, y, w, h] = data.area.map((length, k) => `${(100 * length) / (k % 2 ? height : width)}%`);
      Object.assign(panes[k].element.style, { left: x, top: y, width: w, height: h });
      panes[k].show(data, model.get("chosen"));
    });
  }

  model.on("change", update);
  update();
  return () => model.off("change", update);
}

export default { render };
