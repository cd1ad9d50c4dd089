// The Stop button: see StopButton in background.py.

function render({ model, el }) {
  const button = document.createElement("button");
  button.className = "jupyter-widgets jupyter-button";
  button.textContent = model.get("description");
  button.onclick = () => {
    model.send({ event: "click" });
    // Only JupyterLab and Notebook lend a widget their kernel. Elsewhere the click is all.
    const kernel = model.widget_manager?.kernel;
    kernel?.sendControlMessage?.({
      channel: "control",
      header: {
        msg_type: "cgplib_stop",
        msg_id: `${kernel.clientId}-${performance.now()}`,
        session: kernel.clientId,
        username: kernel.username,
        date: new Date().toISOString(),
        version: "5.3",
      },
      parent_header: {},
      metadata: {},
      content: { owner: model.get("owner") },
    });
  };
  el.append(button);
}

export default { render };
