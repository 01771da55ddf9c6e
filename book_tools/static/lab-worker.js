// Runs a reader's Python away from the page, which can then stop it at any time.
const here = (name) => new URL(`python/${name}`, import.meta.url).href;

async function get(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address.split("/").pop()} gave status ${response.status}`);
  return response;
}

// Pyodide reports no progress. So start its big downloads here, count their bytes, and hand them over.
function download(sizes) {
  const total = Object.values(sizes).reduce((a, b) => a + b);
  let loaded = 0;
  const count = (chunk, stream) => {
    postMessage({ progress: (loaded += chunk.length) / total });
    stream.enqueue(chunk);
  };
  const counted = async (address) => {
    const response = await get(address);
    const headers = address.endsWith(".wasm") ? { "Content-Type": "application/wasm" } : {};
    return new Response(response.body.pipeThrough(new TransformStream({ transform: count }, {}, { highWaterMark: Infinity })), { headers });
  };
  const started = new Map(Object.keys(sizes).map((name) => [here(name), counted(here(name))]));
  const plainFetch = fetch;
  self.fetch = (address, options) => started.get(String(address)) ?? plainFetch(address, options);
  return Promise.all(started.values());
}

async function start() {
  const sizes = await (await get(here("sizes.json"))).json();
  const [{ loadPyodide }, marker] = await Promise.all([
    import(here("pyodide.mjs")),
    get(here("marker.py")).then((response) => response.text()),
    download(sizes),
  ]);
  const python = await loadPyodide({ indexURL: here("") });
  // Not loadPackage, which would link all of NumPy's compiled parts before any is imported.
  const numpy = await (await get(here("numpy.zip"))).arrayBuffer();
  python.unpackArchive(numpy, "zip", { extractDir: python.runPython("import site; site.getsitepackages()[0]") });
  python.setStdin({ error: true }); // nobody can type into a worker
  python.runPython(marker);
  return python.globals.get("run");
}

const ready = start();

onmessage = async ({ data: { code, paper } }) => {
  let run, checks;
  try {
    [run, checks] = await Promise.all([ready, get(paper).then((response) => response.text())]);
  } catch (error) {
    return postMessage({ failed: `Python could not be loaded (${error.message}). Check the connection, and run again.` });
  }
  postMessage({ running: true });
  try {
    postMessage({ result: JSON.parse(run(code, checks)) });
  } catch {
    postMessage({ failed: "Python itself stopped, perhaps for lack of memory. It will start afresh on the next run." });
  }
};
