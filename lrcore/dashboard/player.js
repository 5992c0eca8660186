// Plays the frames that lrcore/charts/film.py packs, on charts that are already on the page.

const SECONDS_A_FRAME = [0.16, 0.8]; // the least and the most, for a film of about:
const SECONDS_A_FILM = 6;

function unpack(packed) {
  if (Array.isArray(packed)) return { values: packed, isText: true };
  const bytes = Uint8Array.from(atob(packed.codes), (letter) => letter.charCodeAt(0));
  const number = (code) => (code < 0 ? NaN : packed.low + code * packed.unit);
  return { values: Array.from(new Int16Array(bytes.buffer), number), width: packed.width };
}

// A track's value at a position that may lie between two frames. Past the last, it is the still.
function valueAt(track, position) {
  const frame = (index) => ((track.unpacked ??= [])[index] ??= unpack(track.frames[index] ?? track.still));
  const share = position % 1;
  const [from, to] = [frame(Math.floor(position)), frame(Math.ceil(position))];
  const blends = !from.isText && !track.cuts && from.values.length === to.values.length;
  const values = blends
    ? from.values.map((value, index) => value + share * (to.values[index] - value))
    : [...(share < 0.5 ? from : to).values];
  if (!from.width) return values;
  const rows = { length: values.length / from.width };
  return Array.from(rows, (_, row) => values.slice(row * from.width, (row + 1) * from.width));
}

function draw(chart, tracks, position) {
  const traces = [...new Set(tracks.map((track) => track.trace))];
  const changes = {};
  for (const track of tracks) {
    changes[track.attribute] ??= traces.map(() => undefined);
    changes[track.attribute][traces.indexOf(track.trace)] = valueAt(track, position);
  }
  window.Plotly.restyle(chart, changes, traces);
}

class Player {
  constructor(root) {
    const part = (name) => root.querySelector(`.${name}`);
    [this.toggle, this.slider, this.status, this.open] = ["toggle", "scrub", "status", "open"].map(part);
    this.toggle.onclick = () => (this.request ? this.pause() : this.play());
    part("back").onclick = () => this.seek(Math.ceil(this.position) - 1);
    part("forward").onclick = () => this.seek(Math.floor(this.position) + 1);
    this.slider.oninput = () => this.seek(this.slider.valueAsNumber);
    this.slider.onchange = () => this.seek(Math.round(this.position));
    this.slider.onkeydown = (event) => {
      const by = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
      if (by) this.seek(Math.round(this.position) + by), event.preventDefault();
    };
  }

  load(film, openStep) {
    this.open.onclick = () => {
      this.seek(Math.floor(this.position));
      openStep(film.iterations[this.position]);
    };
    if (film.version === this.film?.version) return;
    this.pause();
    this.film = film;
    this.last = this.slider.max = film.iterations.length - 1;
    this.tell(this.last);
    if (film.starts) this.startOnceDrawn();
  }

  // The server may already have replaced a chart with that of a film still on its way.
  chart(key) {
    const chart = document.querySelector(`.st-key-${key} .js-plotly-plot`);
    return chart?.layout?.meta === this.film.version ? chart : null;
  }

  startOnceDrawn() {
    if (!Object.keys(this.film.charts).every((key) => this.chart(key))) {
      this.request = requestAnimationFrame(() => this.startOnceDrawn());
      return;
    }
    this.pause();
    if (!this.hasScrolled) this.chart("surface")?.scrollIntoView({ block: "nearest" });
    this.hasScrolled = true;
    if (!matchMedia("(prefers-reduced-motion)").matches) this.play();
  }

  play() {
    const [least, most] = SECONDS_A_FRAME;
    const pace = 1000 * Math.min(Math.max(SECONDS_A_FILM / this.last, least), most);
    let then = performance.now();
    if (this.position >= this.last) this.show(0);
    const tick = (now) => {
      this.show(Math.min(this.position + Math.min(Math.max(now - then, 0) / pace, 1), this.last));
      then = now;
      if (this.position < this.last) this.request = requestAnimationFrame(tick);
      else this.pause();
    };
    this.request = requestAnimationFrame(tick);
    this.toggle.ariaLabel = "Pause";
  }

  pause() {
    cancelAnimationFrame(this.request);
    this.request = null;
    this.toggle.ariaLabel = "Play";
  }

  seek(position) {
    this.pause();
    this.show(Math.min(Math.max(position, 0), this.last));
  }

  show(position) {
    this.tell(position);
    for (const [key, tracks] of Object.entries(this.film.charts)) {
      const chart = this.chart(key);
      if (chart) draw(chart, tracks, position < this.last ? position : this.last + 1);
    }
  }

  tell(position) {
    this.position = this.slider.value = position;
    this.status.textContent = this.slider.ariaValueText = this.film.captions[Math.floor(position)];
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  const player = (parentElement.player ??= new Player(parentElement));
  player.load(data, (iteration) => setTriggerValue("step", iteration));
  return () => player.pause();
}
