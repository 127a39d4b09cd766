"""Measurement of a widget's latency in JupyterLab, from a key press to the updated picture."""

from statistics import median

#: Selects a picture: in a dtviz widget, or the image that `@interact` displays.
PICTURE = ".dtv-main, .jp-RenderedSVG img"

_START_TIMER_SCRIPT = """(output, selector) => {
  const getPictures = () => [...output.querySelectorAll(selector)];
  const takeSnapshot = () => getPictures().map((p) => p.src ?? p.innerHTML).join("");
  const before = takeSnapshot();
  let keydownTime;
  const recordKeydown = () => (keydownTime = performance.now());
  addEventListener("keydown", recordKeydown, { capture: true, once: true });
  window.keyToPicture = new Promise((resolve, reject) => {
    const timeoutId = setTimeout(() => reject(new Error("The key changed no picture.")), 100000);
    const observer = new MutationObserver(async (changes) => {
      const isNew = ({ target, addedNodes }) =>
        target.closest?.(selector) || [...addedNodes].some((n) => n.querySelector?.(selector));
      if (!changes.some(isNew)) return;
      const mutationTime = performance.now();
      if ([before, ""].includes(takeSnapshot())) return;
      const snapshotDuration = performance.now() - mutationTime;
      observer.disconnect();
      clearTimeout(timeoutId);
      await Promise.all(getPictures().map((p) => p.decode?.()));
      getPictures().forEach((p) => p.getBoundingClientRect());
      resolve(performance.now() - keydownTime - snapshotDuration);
    });
    observer.observe(output, { childList: true, subtree: true, attributeFilter: ["src"] });
  });
}"""


def measure_key_presses(notebook, cell, control, keys, picture=PICTURE):
    """Press each key on a control, and return the milliseconds until each picture is laid out.

    `control` is a Playwright locator, and every key must change what `picture` selects.
    """
    times = []
    control.focus()
    for key in keys:
        notebook.wait_until_idle()
        notebook.page.wait_for_timeout(60)
        notebook.locate_output(cell).evaluate(_START_TIMER_SCRIPT, picture)
        notebook.page.keyboard.press(key)
        times.append(notebook.page.evaluate("window.keyToPicture"))
    return times


def find_slider(notebook, cell, label):
    """Return the handle of the slider with this label."""
    label = notebook.page.get_by_text(label, exact=True)
    return notebook.locate_output(cell).locator(".widget-slider", has=label).locator(".noUi-handle")


def run_cell(notebook, cell, picture=PICTURE):
    """Run one cell again, so that its widget has no cached results."""
    notebook.page.evaluate(
        "n => { window.jupyterapp.shell.currentWidget.content.activeCellIndex = n }", cell
    )
    notebook.run_command("notebook:run-cell")
    notebook.wait_until_idle()
    notebook.locate_output(cell).locator(picture).first.wait_for()


def print_table(header, rows):
    """Print a Markdown table."""
    for cells in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(cells)} |")


def summarize_times(times):
    """Return the median and the maximum time, as table cells."""
    return [f"{median(times):,.0f}", f"{max(times):,.0f}"]
