// Runs lite_run.py in real Pyodide. Arguments: the folder with Pyodide and numpy, and the script.
const fs = require("fs");
const path = require("path");
const [tools, script] = process.argv.slice(2);

(async () => {
  const { loadPyodide } = require(path.join(tools, "node_modules", "pyodide"));
  const pyodide = await loadPyodide();
  const wheel = fs.readdirSync(tools).filter((name) => name.endsWith(".whl")).sort().pop();
  await pyodide.loadPackage(path.join(tools, wheel), { messageCallback: () => {} });
  pyodide.FS.writeFile("main.py", fs.readFileSync("main.py"));
  pyodide.runPython(fs.readFileSync(script, "utf8"));
})();
