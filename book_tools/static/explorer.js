// Draws each figure, and hands its charts the stored rows for the controls' setting.
const STEP_PAUSE = 800; // milliseconds: long enough to follow a step
const REPEAT_PAUSE = 130; // and to see a pile grow

async function startFigure(figure) {
  // A deck may show a figure twice, or only one of its panels.
  const rows = figure.querySelector("script") ?? document.getElementById(figure.dataset.rows);
  const { specs: all, texts, layouts, pool, frames } = JSON.parse(rows.textContent);
  const specs = figure.dataset.panel ? [all[figure.dataset.panel]] : all;
  const onSlide = figure.closest(".reveal") !== null;
  const inputs = [...figure.querySelectorAll("[data-kind]")];
  const readout = figure.querySelector(".tl-readout");
  const isScene = figure.matches(".tl-scene");

  const currentFrame = () => frames[inputs.reduce((n, input, i) => n * texts[i].length + Number(input.value), 0)];

  function table(name, ids) {
    const made = pool[ids[0]].map(() => ({}));
    layouts[name].forEach((column, c) => pool[ids[c]].forEach((value, row) => (made[row][column] = value)));
    return made;
  }

  // Vega measures words to lay a chart out, so their font must be there first.
  await document.fonts.load('13px "Source Sans 3"').catch(() => {});
  const panels = [];
  const elements = specs.map(() => figure.querySelector(".tl-panels").appendChild(document.createElement("div")));
  for (const [at, spec] of specs.entries()) {
    const element = elements[at];
    let size = () => ({ width: element.clientWidth, height: spec.height });
    element.ariaHidden = true; // the caption and the readout describe it
    if (onSlide) size = fitSlide(element, spec, isScene, specs.length);
    else if (!isScene && innerWidth < 540) spec.height = Math.min(spec.height, specs.length > 1 ? 150 : 320);
    const shown = { ...currentFrame()[0] }; // each table's columns in the pool
    spec.datasets ??= {};
    for (const [name, ids] of Object.entries(shown)) spec.datasets[name] = table(name, ids);
    const { view, vgSpec } = await vegaEmbed(element, spec, { actions: false, renderer: "svg" });
    panels.push({ view, shown, names: vgSpec.data.map((table) => table.name) });
    new ResizeObserver(() => {
      const { width, height } = size();
      if (element.clientWidth) (onSlide ? view.height(height) : view).width(width).resize().runAsync();
    }).observe(element);
  }

  async function draw() {
    inputs.forEach((input, i) => showPosition(input, texts[i][input.value]));
    const [pointers, sentence] = currentFrame();
    if (readout) readout.textContent = sentence;
    for (const { view, shown, names } of panels) {
      for (const [name, ids] of Object.entries(pointers)) {
        if (!names.includes(name) || String(ids) === String(shown[name])) continue;
        shown[name] = ids;
        if (isScene) swapChangedRows(view, name, table(name, ids));
        else view.data(name, table(name, ids));
      }
      await view.runAsync();
    }
    figure.dataset.drawn = Number(figure.dataset.drawn ?? 0) + 1;
  }

  inputs.forEach((input) => input.addEventListener("input", draw));
  wireButtons(figure, inputs, texts, draw);
  if (!onSlide) wirePrinting(inputs, draw);
  if (isScene && navigator.vendor.startsWith("Apple")) letWebKitGlide(figure);
  await draw();
  figure.dispatchEvent(new Event("figureready", { bubbles: true }));
}

// A scene's marks go by id and not by order, so Vega need not see a row that stays as it is.
function swapChangedRows(view, name, rows) {
  const fresh = new Map(rows.map((row) => [JSON.stringify(row), row]));
  const stale = view.data(name).filter((row) => !fresh.delete(JSON.stringify(row)));
  view.change(name, view.changeset().remove(stale).insert([...fresh.values()]));
}

function showPosition(input, text) {
  if (input.type === "range") {
    input.setAttribute("aria-valuetext", text);
    input.closest(".tl-control").querySelector(".tl-value").textContent = text;
  }
  for (const button of input.parentElement.querySelectorAll("[data-step]")) {
    button.setAttribute("aria-pressed", button.dataset.step === input.value);
  }
}

// A button only moves the figure's own controls, perhaps through several settings in turn.
function wireButtons(figure, inputs, texts, draw) {
  const last = (input) => texts[inputs.indexOf(input)].length - 1;
  const next = (input) => (Number(input.value) + 1) % (last(input) + 1);
  const range = (from, to) => Array.from({ length: to - from + 1 }, (_, i) => from + i);
  const steps = figure.querySelector("[data-kind=steps]");
  const withStep = (step) => (steps ? [[steps, step]] : []);
  let turn = 0;

  async function play(settings, pause) {
    const mine = ++turn; // a later press cancels this run
    const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const readout = figure.querySelector(".tl-readout");
    figure.style.setProperty("--glide", `${0.8 * pause}ms`);
    figure.dataset.playing = "";
    for (const setting of calm ? settings.slice(-1) : settings) {
      const isLast = setting === settings.at(-1);
      // A screen reader hears every step, but only the end of a quick run.
      readout?.setAttribute("aria-busy", !isLast && pause < STEP_PAUSE);
      for (const [input, value] of setting) input.value = value;
      await draw();
      if (!isLast) await new Promise((done) => setTimeout(done, pause));
      if (mine !== turn) return;
    }
    delete figure.dataset.playing;
  }

  // A slide's clicker sets every control at once. Repeats that it passes over are played through.
  figure.moveTo = (positions, glide) => {
    const setting = inputs.map((input, i) => [input, positions[i]]);
    const [repeats, to] = setting.find(([input]) => input.dataset.kind === "repeats") ?? [];
    const between = glide && to > Number(repeats?.value) ? range(next(repeats), to) : [];
    if (between.length) play(between.map((at) => [...setting, [repeats, at]]), REPEAT_PAUSE);
    else play([setting], glide ? STEP_PAUSE : 0);
  };

  for (const button of figure.querySelectorAll(".tl-controls button")) {
    const input = button.parentElement.querySelector("input");
    const { step, again, every, redraw, nudge } = button.dataset;
    button.addEventListener("click", () => {
      if (step) play([[[input, step]]], STEP_PAUSE);
      if (redraw === "") play([[[input, next(input)]]], STEP_PAUSE);
      if (nudge) play([[[input, Number(input.value) + Number(nudge)]]], STEP_PAUSE);
      const run = next(input);
      if (again) {
        const replay = steps ? range(Number(again), last(steps)) : [0];
        play(replay.map((at) => [[input, run], ...withStep(at)]), STEP_PAUSE);
      }
      if (every === "") {
        const end = withStep(steps && last(steps));
        play(range(run, last(input)).map((at) => [[input, at], ...end]), REPEAT_PAUSE);
      }
    });
  }
}

// Paper has no controls, so it gets the setting that the text discusses.
function wirePrinting(inputs, draw) {
  let before;
  addEventListener("beforeprint", () => {
    before ??= inputs.map((input) => input.value);
    for (const input of inputs) input.value = input.dataset.telling;
    draw();
  });
  addEventListener("afterprint", () => {
    before?.forEach((value, i) => (inputs[i].value = value));
    before = undefined;
    draw();
  });
}

// WebKit will not transition the transform attribute, only the CSS property. So copy it across.
function letWebKitGlide(figure) {
  const copy = (mark) => (mark.style.transform = mark.getAttribute("transform").replace(/(\d)([,)])/g, "$1px$2"));
  new MutationObserver(() => figure.querySelectorAll(".role-mark > [transform]").forEach(copy)).observe(
    figure,
    { subtree: true, attributeFilter: ["transform", "data-drawn"] },
  );
}

document.querySelectorAll(".tl-figure").forEach(startFigure);
