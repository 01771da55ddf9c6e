// Most of a lab's first run would go on compiling Python's modules and NumPy's. So do that here, once.
// It takes Pyodide, because bytecode suits only the version of Python that made it.
import { readdirSync, readFileSync } from "node:fs";
import { loadPyodide } from "pyodide";

const python = await loadPyodide();
const wheel = readdirSync(".").find((name) => name.endsWith(".whl"));
python.unpackArchive(new Uint8Array(readFileSync(wheel)), "zip", { extractDir: "/numpy" });
python.mountNodeFS("/site", "python");
python.runPython(readFileSync("precompile.py", "utf8"));
