// RISE 0.43 shows no widgets: their Jupyter extension asks for the module @jupyterlab/console,
// which RISE's page lacks. It needs that only to find consoles, and slides have none, so an empty
// stand-in will do. JupyterLab and Notebook have the real module, and there this does nothing.
window._JUPYTERLAB ??= {};
window._JUPYTERLAB["cgplib-rise-widgets"] = {
  init(sharedModules) {
    const standIn = { IConsoleTracker: { name: "@jupyterlab/console:IConsoleTracker" } };
    sharedModules["@jupyterlab/console"] ??= {
      "4.0.0": { from: "cgplib-rise-widgets", get: () => () => standIn },
    };
  },
};
